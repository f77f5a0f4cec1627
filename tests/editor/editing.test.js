import assert from "node:assert/strict";
import test from "node:test";

import { changesBetween, Labels } from "../../frontend/static/editor/state/labels.js";
import { Review } from "../../frontend/static/editor/state/review.js";
import { Stopwatch } from "../../frontend/static/editor/state/stopwatch.js";
import { clockText } from "../../frontend/static/game/clock.js";
import {
  actionsOf,
  comment,
  editorOf,
  outline,
  randomEdit,
  randomText,
  seeded,
} from "./support.js";

const content = ({ segments, comments }) => structuredClone({ segments, comments });

test("any edits keep the segments valid; undo restores the start and redo the end", () => {
  for (let seed = 0; seed < 500; seed++) {
    const random = seeded(seed);
    const editor = editorOf(randomText(random));
    const start = content(editor.draft);
    for (let step = 0; step < 60; step++) {
      randomEdit(editor, random);
      let reached = 0;
      for (const { start, end } of editor.segments) {
        assert.ok(reached <= start && start < end, `seed ${seed}: ${outline(editor)}`);
        reached = end;
      }
      assert.ok(reached <= editor.length && editor.cursor >= 0 && editor.cursor < editor.length);
    }
    while (editor.redo());
    const end = content(editor.draft);
    while (editor.undo());
    assert.deepEqual(content(editor.draft), start, `seed ${seed}`);
    while (editor.redo());
    assert.deepEqual(content(editor.draft), end, `seed ${seed}`);
  }
});

test("undo has no limit", () => {
  const editor = editorOf("sa:1");
  for (let step = 0; step < 20_000; step++) editor.label(2 + (step % 2));
  let steps = 0;
  while (editor.undo()) steps++;
  assert.deepEqual([steps, outline(editor)], [20_000, "0-2:1"]);
});

const twice = (side) => (editor) => [1, 2].map(() => editor.boundaryToCursor(side));

for (const [name, text, cursor, edit, expected] of [
  ["a relabel", "sa:1 sb:2", 1, (e) => e.label(3), "0-2:3! 2-4:2"],
  ["a label in a gap reaches back", "sa:1 sbbb", 3, (e) => e.label(3), "0-2:1 2-4:3!"],
  ["a split", "saa:1", 2, (e) => e.split(), "0-2:1! 2-3:1!"],
  ["a merge down", "sa:1 sb:2", 0, (e) => e.merge(1), "0-4:1!"],
  ["a merge up", "sa:1 sb:2", 3, (e) => e.merge(-1), "0-4:2!"],
  ["a merge into a gap", "sa:1 sb", 0, (e) => e.merge(1), "0-2:1"],
  ["giving up", "sa:1 asb:2", 2, (e) => e.boundaryToCursor(-1), "0-3:1! 3-5:2!"],
  ["giving down", "sas:1 b:2", 2, (e) => e.boundaryToCursor(1), "0-2:1! 2-4:2!"],
  ["giving all is refused", "sa:1 sb:2", 3, (e) => e.boundaryToCursor(-1), "0-2:1 2-4:2"],
  ["giving up twice", "a:1 a:2 bbb:3", 2, twice(-1), "0-1:1 1-4:2! 4-5:3!"],
  ["giving down twice", "bbb:1 a:2 a:3", 2, twice(1), "0-1:1! 1-4:2! 4-5:3"],
  ["a boundary stops at the next", "a:1 b:2 a:3", 0, (e) => e.moveBoundary(1, 3), "0-2:1! 2-3:3"],
]) {
  test(name, () => {
    const editor = editorOf(text);
    editor.moveTo(cursor);
    edit(editor);
    assert.equal(outline(editor), expected);
  });
}

test("a relabel repeats on the same label and sorts of orders, but not on confirmed work", () => {
  const editor = editorOf("sa:1 aaa:1 sb:1 sa:2 sab:1 sa:1");
  editor.accept([12, 14]);
  editor.moveTo(0);
  editor.label(2);
  editor.label(3);
  assert.equal(editor.repeat(), 1);
  assert.equal(outline(editor), "0-2:3! 2-5:3! 5-7:1 7-9:2 9-12:1 12-14:1!");
  editor.undo();
  assert.equal(outline(editor), "0-2:3! 2-5:1 5-7:1 7-9:2 9-12:1 12-14:1!");
});

test("a split and a relabel repeat together, only where every action is alike", () => {
  const editor = editorOf("sab:1 saab:1 sab:1");
  editor.moveTo(2);
  editor.split();
  editor.label(2);
  editor.repeat();
  assert.equal(outline(editor), "0-2:1! 2-3:2! 3-7:1 7-9:1! 9-10:2!");
});

test("a merge repeats, and an undone correction offers nothing", () => {
  const editor = editorOf("sa:1 b:2 saa:1 sbb:2 sa:1");
  editor.merge(1);
  assert.deepEqual(editor.similar[0].range, [3, 9]);
  editor.undo();
  assert.deepEqual(editor.similar, []);
});

test("next goes to gaps first, then by rising confidence, and back retraces it", () => {
  const editor = editorOf("a:1 b a:1 a:1");
  editor.segments.forEach((segment, i) => (segment.confidence = [0.7, 0.9, 0.2][i]));
  const review = new Review(editor, []);
  const step = (move) => move.call(review) && editor.cursor;
  assert.equal(step(review.next), 1);
  editor.label(1);
  assert.deepEqual([review.next, review.next, review.next, review.back].map(step), [3, 0, 2, 0]);
});

test("the boundary keys never remove a segment", () => {
  for (let seed = 0; seed < 200; seed++) {
    const random = seeded(seed);
    const editor = editorOf(randomText(random));
    const labels = () => editor.segments.map(({ label }) => label);
    const before = labels();
    for (let step = 0; step < 30; step++) {
      if (!random(3)) editor.moveTo(random(editor.length));
      editor.boundaryToCursor(random(2) ? 1 : -1);
    }
    assert.deepEqual(labels(), before, `seed ${seed}`);
  }
});

test("a comment goes on the selected row, and is found from all of its segment", () => {
  const editor = editorOf("saaaaa:1 sb:2");
  editor.moveTo(1);
  comment(editor, "row");
  editor.moveTo(4);
  assert.deepEqual(editor.comment, { action: 1, text: "row" });
  editor.moveTo(3, true);
  comment(editor, "range");
  assert.deepEqual(
    editor.draft.comments.map(({ action }) => action),
    [1, 3],
  );
});

function adjudicating(text, disputes) {
  const editor = Object.assign(editorOf(text), { disputes });
  return { editor, review: new Review(editor, []) };
}

test("next finishes a half-settled dispute first, and another key leads to settled ones", () => {
  const { editor, review } = adjudicating("a:1 bbbb a:1 bb", [
    [1, 5],
    [6, 8],
  ]);
  const step = (move, ...given) => move.call(review, ...given) && editor.cursor;
  editor.moveTo(3);
  editor.moveTo(4, true);
  editor.label(2);
  assert.deepEqual([step(review.next), step(review.next)], [1, 6]);
  editor.label(2);
  editor.moveTo(1);
  editor.moveTo(1, true);
  editor.label(2);
  assert.equal(step(review.next), 2);
  editor.label(2);
  assert.deepEqual(review.openDisputes(), []);
  assert.deepEqual(
    [1, 1, -1].map((side) => step(review.stepDispute, side)),
    [6, 1, 6],
  );
});

test("neither a screenful nor a repeat settles a dispute", () => {
  const { editor, review } = adjudicating("sa:1 sa:1 sa:1", [[2, 4]]);
  editor.label(2);
  editor.repeat();
  editor.acceptUndisputed([0, 6]);
  assert.deepEqual([outline(editor), review.openDisputes()], ["0-2:2! 2-4:1 4-6:2!", [[2, 4]]]);
});

test("a whole second is shown as itself, though stored as the nearest loop", () => {
  for (let second = 0; second < 600; second++) {
    const loop = Math.round(second * 22.4);
    assert.equal(clockText(loop / 22.4), clockText(second));
    assert.notEqual(clockText((loop - 1) / 22.4), clockText(second));
  }
});

test("times and numbers name places", () => {
  const actions = actionsOf("a".repeat(100));
  const places = ["1:05", "0:00:07", "1:", "9:59", "#12", "#999", "12", "a:b"];
  assert.deepEqual(
    places.map((query) => actions.place(query)),
    [65, 7, 60, 99, 12, 99, undefined, undefined],
  );
  assert.deepEqual([59.9, 247, 3723].map(clockText), ["0:59", "4:07", "1:02:03"]);
});

test("breaks and time away are not working time", () => {
  const stopwatch = new Stopwatch(10);
  for (const seconds of [100, 102, 130, 900, 901]) stopwatch.input(seconds * 1000);
  stopwatch.stop();
  stopwatch.input(905_000);
  assert.equal(stopwatch.seconds, 41);
});

test("every change to the labels is put in words", () => {
  const label = (id, name, key) => ({ id, name, key, description: "", merged_into: null });
  const before = ["A", "B", "C", "D", "E"].map((name, i) => label(i, name, String(i)));
  const now = structuredClone([...before, label(5, "F", "1")]);
  Object.assign(now[0], { name: "Z", key: "", description: "Last." });
  Object.assign(now[1], { archived: true });
  Object.assign(now[2], { merged_into: 3 });
  assert.deepEqual(changesBetween(before, new Labels(now)), [
    "A is now called Z.",
    "Z now has no key.",
    "Z now means: “Last.”",
    "B is archived.",
    "C now counts as D.",
    "F is new, with the key 1.",
  ]);
  assert.deepEqual(changesBetween(now, new Labels(now)), []);
});

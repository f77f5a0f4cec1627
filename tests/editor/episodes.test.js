import assert from "node:assert/strict";
import test from "node:test";

import { Draft } from "../../frontend/static/editor/state/draft.js";
import { Labels } from "../../frontend/static/editor/state/labels.js";
import { merged } from "../../frontend/static/editor/state/merging.js";
import { Review } from "../../frontend/static/episodes/state/review.js";
import { lined, timed } from "../../frontend/static/episodes/state/episodes.js";
import { Editor, tagOf } from "../../frontend/static/episodes/state/editor.js";
import { outline, seeded } from "./support.js";

const LENGTH = 200;
const labels = new Labels(
  [1, 2, 3, 4].map((id) => ({ id, name: `L${id}`, merged_into: id === 4 ? 1 : null })),
);

/** From "10-20:1 15-30:2!", a proposal and a confirmed episode. */
const episodesOf = (text) =>
  [...text.matchAll(/(\d+)-(\d+):(\d)(!?)/g)].map(([, start, end, label, sure]) => ({
    ...{ start: +start, end: +end, label: +label },
    ...{ confidence: null, confirmed: Boolean(sure) },
  }));

function copyOf(text, player = 1, more = {}) {
  const segments = more.tag ? episodesOf(text) : lined(episodesOf(text));
  const draft = new Draft({ segments, comments: [] });
  return { draft, labels, player, length: LENGTH, tag: false, disputes: [], ...more };
}

const shown = ({ draft }) => outline({ segments: timed(draft.segments) });

function sittingOf(...copies) {
  const editor = new Editor(copies, 2);
  return { editor, review: new Review(editor, false) };
}

const marks =
  (...presses) =>
  (editor, copy) =>
    presses.forEach(([label, loop]) => editor.mark(copy, label, loop));

for (const [name, before, edit, after] of [
  ["two marks overlap", "", marks([1, 5], [2, 8], [1, 20], [2, 30]), "5-20:1! 8-30:2!"],
  ["a mark may run backwards", "", marks([1, 20], [1, 5]), "5-20:1!"],
  ["two presses at once give ten seconds", "", marks([1, 5], [1, 5]), "5-25:1!"],
  ["a mark stays in the game", "", marks([1, 200], [1, 200]), "199-200:1!"],
  ["a mark replaces a proposal", "10-40:1", marks([1, 15], [1, 20]), "15-20:1!"],
  ["a mark joins one's own", "10-40:1!", marks([1, 30], [1, 50]), "10-50:1!"],
  ["merged labels share a track", "10-40:4!", marks([1, 30], [1, 50]), "10-50:1!"],
  ["a relabel", "10-20:1 15-30:2!", (s) => s.reshape({ label: 2 }), "10-30:2!"],
  ["an edge", "10-20:1", (s) => s.reshape({ end: 15 }), "10-15:1!"],
  ["an edge past the other", "10-20:1", (s) => s.reshape({ start: 25 }), "10-20:1"],
  ["a split", "10-20:1", (s) => s.split(14), "10-14:1! 14-20:1!"],
  ["a join", "10-20:1 22-24:2 30-40:1", (s) => s.join(), "10-40:1! 22-24:2"],
  ["an accept", "10-20:1 15-30:2", (s) => s.accept(), "10-20:1! 15-30:2"],
  ["a reject", "10-20:1 15-30:2", (s) => s.remove(), "15-30:2"],
]) {
  test(name, () => {
    const copy = copyOf(before);
    const { editor, review } = sittingOf(copy);
    review.step(review.all, 1, 0);
    edit(editor, copy);
    assert.equal(shown(copy), after);
  });
}

test("any edits keep the episodes valid, and undo runs back through all copies in order", () => {
  for (let seed = 0; seed < 200; seed++) {
    const random = seeded(seed);
    const copies = [copyOf("10-20:1 15-90:2 50-60:4"), copyOf("0-200:3", 2)];
    copies.push(copyOf("0-1:2", 1, { tag: true }));
    const { editor, review } = sittingOf(...copies);
    const [loop, label] = [() => random(LENGTH + 1), () => 1 + random(3)];
    const edits = [
      () => editor.mark(copies[random(2)], label(), loop()),
      () => editor.add({ ...tagOf(copies[2]), label: label() }),
      () => editor.reshape([{ start: loop() }, { end: loop() }, { label: label() }][random(3)]),
      () => editor.split(loop()),
      () => editor.join(),
      () => editor.accept(),
      () => editor.remove(),
    ];
    const states = [copies.map(shown).join("|")];
    for (let step = 0; step < 40; step++) {
      if (random(2)) review.step(review.all, 1, loop());
      edits[random(edits.length)]();
      for (const { draft, tag } of copies) {
        draft.segments.forEach((s, i) => assert.ok(!i || draft.segments[i - 1].end <= s.start));
        const fits = (e) => 0 <= e.start && e.start < e.end && e.end <= (tag ? 1 : LENGTH);
        assert.ok(timed(draft.segments).every(fits), `seed ${seed}`);
      }
      const state = copies.map(shown).join("|");
      if (state !== states.at(-1)) states.push(state);
    }
    for (const state of states.toReversed().slice(1)) {
      editor.undo();
      assert.equal(copies.map(shown).join("|"), state, `seed ${seed}`);
    }
    while (editor.redo() !== undefined);
    assert.equal(copies.map(shown).join("|"), states.at(-1), `seed ${seed}`);
  }
});

test("proposals come in order of time over both players, and tags last", () => {
  const tag = copyOf("", 1, { tag: true });
  const { editor, review } = sittingOf(
    copyOf("10-20:1 30-40:1! 50-60:2"),
    tag,
    copyOf("10-15:3", 2),
  );
  const visited = [];
  for (let step = 0; step < 5; step++) {
    const { start, copy } = review.step(review.open, 1, 0);
    visited.push(copy.tag ? "tag" : `${editor.player}@${start}`);
    if (step) editor.accept();
  }
  assert.deepEqual(visited, ["1@10", "2@10", "1@50", "tag", "1@10"]);
  assert.deepEqual(review.open, [tagOf(tag)]);
});

test("moving a start past the next proposal does not pass that one over", () => {
  const { editor, review } = sittingOf(copyOf("10-40:1 15-20:2 50-60:2"));
  review.advance(0);
  editor.reshape({ start: 30 });
  assert.equal(review.advance(30).start, 15);
});

test("a comment goes along with its episode's start", () => {
  const copy = copyOf("10-20:1");
  const { editor, review } = sittingOf(copy);
  review.step(review.all, 1, 0);
  copy.draft.edit({ comments: [{ action: editor.commentPlace(99).action, text: "hm" }] }, 0);
  editor.reshape({ start: 4 });
  assert.deepEqual(copy.draft.comments, [{ action: 4, text: "hm" }]);
});

function adjudicating(text, disputed, sides = []) {
  const disputes = episodesOf(disputed).map((d) => ({ ...d, id: `${d.start}:${d.label}` }));
  const copy = copyOf(text, 1, { disputes });
  const editor = new Editor([copy], 2);
  const versions = sides.map((side) => lined(episodesOf(side)));
  return { copy, editor, review: new Review(editor, true), versions };
}

test("a dispute is settled by either side, also by the one that has nothing there", () => {
  const { copy, editor, review, versions } = adjudicating("10-60:2", "10-20:1 80-90:1", [
    "10-20:1 10-60:2",
  ]);
  for (const left of [2, 1]) {
    assert.equal(review.open.length, left);
    review.step(review.open, 1, 0);
    editor.take(versions[0]);
  }
  assert.deepEqual([review.open, shown(copy)], [[], "10-20:1! 10-60:2"]);
  assert.deepEqual(copy.draft.dismissed, ["80:1"]);
});

test("no episode is one undo step, and an episode there takes it back", () => {
  const { copy, editor, review } = adjudicating("10-20:1", "10-30:1 80-90:2");
  for (let step = 0; step < 2; step++) {
    review.advance(0);
    editor.accept();
  }
  editor.undo();
  assert.deepEqual([shown(copy), review.open.length, editor.place.start], ["10-20:1!", 1, 80]);
  editor.redo();
  assert.deepEqual(review.open, []);
  editor.add({ copy, label: 2, start: 85, end: 95 });
  assert.deepEqual(copy.draft.dismissed, []);
});

test("a half-settled dispute comes again", () => {
  const { editor, review } = adjudicating("10-20:1 25-30:1", "10-30:1 80-90:2");
  review.step(review.all, 1, 0);
  editor.accept();
  assert.equal(review.advance(20).id, "10:1");
  editor.accept();
  assert.equal(review.advance(20).id, "80:2");
});

test("a link finds the dispute of its label, or the episode whose edges differ", () => {
  const { review } = adjudicating("150-170:3", "10-120:1 60-80:2 190-195:2");
  const found = (loop, ...ids) =>
    review.soughtAt(
      loop,
      ids.map((id) => `L${id}`),
    ).start;
  assert.deepEqual([found(60, 2), found(60, 1), found(60), found(80)], [60, 10, 60, 10]);
  assert.deepEqual([found(144, 3), found(130)], [150, 190]);
});

test("two tabs' decisions for no episode merge, and so does taking one back", () => {
  const [base, mine, theirs] = ["ab", "abc", "bd"].map((ids) => ({
    ...copyOf("").draft.content,
    dismissed: [...ids],
  }));
  assert.deepEqual(merged(base, mine, theirs, labels).content.dismissed, [..."bcd"]);
});

test("two tabs' episodes merge, and a rejection beats a bare accept", () => {
  const [base, mine, theirs] = ["10-20:1 15-30:2", "10-20:1! 15-30:2! 40-50:1!", "15-35:2!"];
  const { content, clashes } = merged(...[base, mine, theirs].map((t) => copyOf(t).draft), labels);
  assert.deepEqual([shown({ draft: content }), clashes], ["15-35:2! 40-50:1!", []]);
});

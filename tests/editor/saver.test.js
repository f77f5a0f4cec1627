import assert from "node:assert/strict";
import test from "node:test";

import { Draft } from "../../frontend/static/editor/state/draft.js";
import { Editor } from "../../frontend/static/editor/state/editor.js";
import { Labels } from "../../frontend/static/editor/state/labels.js";
import { applyPatch, isEmpty, sameContent } from "../../frontend/static/editor/state/patches.js";
import { Failure, Saver } from "../../frontend/static/editor/state/saver.js";
import { comment, editorOf, outline, randomEdit, randomText, seeded } from "./support.js";

const labels = new Labels([]);
test.beforeEach(({ mock }) => mock.timers.enable({ apis: ["setTimeout"] }));

/** Keeps versions as the real one does. `fault` may lose a "request" or an "answer". */
class Server {
  fault = () => "";

  constructor(text) {
    const { actions, segments } = editorOf(text);
    this.actions = actions;
    this.stored = { version: 1, segments, comments: [], saves: [] };
  }

  async save(version, { id, patch }) {
    const fault = this.fault();
    if (fault === "request") throw new Failure(0, "");
    if (version !== this.stored.version) throw new Failure(409, "");
    const content = applyPatch(this.stored, structuredClone(patch));
    const tab = id.split(":")[0];
    const others = this.stored.saves.filter((save) => save.split(":")[0] !== tab);
    const saves = isEmpty(patch) ? this.stored.saves : [...others, id];
    version += !sameContent(content, this.stored, labels);
    this.stored = { ...content, version, saves };
    if (fault === "answer") throw new Failure(0, "");
    return this.stored;
  }

  tab(backup, stored = this.stored) {
    const draft = new Draft(stored);
    const tab = { editor: new Editor(this.actions, draft), backup: null };
    tab.saver = new Saver(draft, stored, {
      save: (version, save) => this.save(version, save),
      load: async () => this.stored,
      keep: (kept) => (tab.backup = structuredClone(kept)),
      labels: () => labels,
      cursor: () => 0,
      onStatus() {},
      onAdopt() {},
    });
    draft.onChange = () => tab.saver.changed();
    tab.recovered = backup && tab.saver.recover(backup);
    return tab;
  }
}

test("lost requests, lost answers and closed tabs lose no edit and raise no conflict", async () => {
  for (let seed = 0; seed < 400; seed++) {
    const random = seeded(seed);
    const server = new Server(randomText(random));
    server.fault = () => ["request", "answer", ""][random(3)];
    let tab = server.tab();
    for (let step = 0; step < 30; step++) {
      const saving = random(2) ? tab.saver.save() : null;
      randomEdit(tab.editor, random);
      await saving;
      assert.notEqual(tab.saver.status, "conflict", `seed ${seed}, step ${step}`);
      if (random(5)) continue;
      const closed = tab;
      tab = server.tab(closed.backup);
      assert.ok(sameContent(tab.editor.draft, closed.editor.draft, labels), `seed ${seed}`);
    }
    const made = outline(tab.editor);
    server.fault = () => "";
    assert.ok(await tab.saver.save(), `seed ${seed}`);
    assert.deepEqual([outline(server.stored), tab.backup], [made, null], `seed ${seed}`);
    assert.deepEqual(server.stored.comments, tab.editor.draft.comments);
  }
});

async function twoTabsInConflict() {
  const server = new Server("sa:1 sb:1 sa:1");
  const [first, second] = [server.tab(), server.tab()];
  first.editor.label(2);
  await first.saver.save();
  second.editor.moveTo(2);
  second.editor.label(3);
  assert.equal(await second.saver.save(), false);
  assert.deepEqual(
    [second.saver.status, outline(server.stored)],
    ["conflict", "0-2:2! 2-4:1 4-6:1"],
  );
  return { server, first, second };
}

test("keeping both joins two tabs' edits, and the other tab takes them in", async () => {
  const { server, first, second } = await twoTabsInConflict();
  await second.saver.resolve("both");
  await first.saver.save();
  for (const each of [server.stored, first.editor, second.editor]) {
    assert.equal(outline(each), "0-2:2! 2-4:3! 4-6:1");
  }
});

test("edits dropped in a conflict come back with undo", async () => {
  const { server, second } = await twoTabsInConflict();
  await second.saver.resolve("theirs");
  assert.equal(outline(second.editor), "0-2:2! 2-4:1 4-6:1");
  second.editor.undo();
  await second.saver.save();
  assert.equal(outline(server.stored), "0-2:2! 2-4:3! 4-6:1");
});

test("a conflict that was never answered is asked again after a reload", async () => {
  const { server, second } = await twoTabsInConflict();
  const reloaded = server.tab(second.backup);
  await reloaded.saver.save();
  assert.equal(reloaded.saver.status, "conflict");
});

/** Two tabs edit one draft, the first saves, and the second tries to. */
async function both(first, second) {
  const server = new Server("sa:1 sb:1 sa:1");
  const tabs = [server.tab(), server.tab()];
  for (const [i, edit] of [first, second].entries()) {
    edit(tabs[i].editor);
    await tabs[i].saver.save();
  }
  return { server, ...tabs[1] };
}

const acceptAll = (editor) => editor.accept([0, 6]);

test("a correction beats a bare accept, whichever tab made it, and that is no clash", async () => {
  const relabel = (editor) => editor.label(2);
  for (const edits of [
    [relabel, acceptAll],
    [acceptAll, relabel],
  ]) {
    const { server, saver } = await both(...edits);
    assert.deepEqual([saver.status, saver.clashes], ["conflict", []]);
    await saver.resolve("both");
    assert.equal(outline(server.stored), "0-2:2! 2-4:1! 4-6:1!");
  }
});

test("clashes are listed; this tab's segments win, and both comments stay", async () => {
  const { server, saver } = await both(
    (editor) => [editor.merge(1), comment(editor, "one")],
    (editor) => [editor.label(3), comment(editor, "two")],
  );
  assert.deepEqual(
    saver.clashes.map(({ range }) => range),
    [
      [0, 4],
      [0, 1],
    ],
  );
  await saver.resolve("both");
  assert.equal(outline(server.stored), "0-2:3! 2-4:1 4-6:1");
  assert.deepEqual(server.stored.comments, [{ action: 0, text: "one\ntwo" }]);
});

test("undo never takes back what another tab did, and still undoes this tab's other edits", async () => {
  for (let seed = 0; seed < 300; seed++) {
    const random = seeded(seed);
    const server = new Server(`sa:1 ${randomText(random)}`);
    const first = server.tab();
    for (let step = 0; step < 10; step++) randomEdit(first.editor, random);
    await first.saver.save();
    const second = server.tab();
    second.editor.moveTo(random(second.editor.length));
    const [start, end] = second.editor.target;
    second.editor.label(9);
    await second.saver.save();
    await first.saver.save();
    while (first.editor.undo());
    assert.ok(outline(first.editor).includes(`${start}-${end}:9!`), `seed ${seed}`);
  }
  const { editor, saver, server } = await both(
    () => {},
    (editor) => editor.label(2),
  );
  const other = server.tab();
  other.editor.accept([4, 6]);
  await other.saver.save();
  await saver.save();
  editor.undo();
  assert.equal(outline(editor), "0-2:1 2-4:1 4-6:1!");
});

test("a save that arrived as its tab closed is not recovered over later work", async () => {
  const server = new Server("sa:1 sb:1");
  const closed = server.tab();
  closed.editor.label(2);
  server.fault = () => "answer";
  await closed.saver.save();
  server.fault = () => "";
  const elsewhere = server.tab();
  elsewhere.editor.label(3);
  await elsewhere.saver.save();
  const again = server.tab(closed.backup);
  assert.deepEqual([again.recovered, outline(again.editor)], [false, "0-2:3! 2-4:1"]);
});

test("a backup that is newer than the page loses nothing that was saved in between", async () => {
  const server = new Server("sa:1 sb:1");
  const [old, page] = [server.tab(), server.stored];
  old.editor.label(2);
  await old.saver.save();
  old.editor.moveTo(2);
  old.editor.label(3);
  const reloaded = server.tab(old.backup, page);
  assert.ok(await reloaded.saver.save());
  for (const each of [reloaded.editor, server.stored]) assert.equal(outline(each), "0-2:2! 2-4:3!");
});

test("a backup of release 0.1.0 is taken up", async () => {
  const server = new Server("sa:1 sb:1");
  const patch = (start, label) => ({
    within: [[start, start + 2]],
    segments: [{ start, end: start + 2, label, confidence: null, confirmed: true }],
    comments: [],
  });
  assert.ok(await server.tab({ version: 1, sent: patch(0, 2), unsaved: patch(2, 3) }).saver.save());
  assert.equal(outline(server.stored), "0-2:2! 2-4:3!");
});

import assert from "node:assert/strict";
import test from "node:test";

import { Draft } from "../../frontend/static/editor/state/draft.js";
import { Editor } from "../../frontend/static/editor/state/editor.js";
import { Labels } from "../../frontend/static/editor/state/labels.js";
import { applyPatch, sameContent } from "../../frontend/static/editor/state/patches.js";
import { Failure, Saver } from "../../frontend/static/editor/state/saver.js";
import { editorOf, outline, randomEdit, randomText, seeded } from "./support.js";

const labels = new Labels([]);
test.beforeEach(({ mock }) => mock.timers.enable({ apis: ["setTimeout"] }));

/** Keeps versions as the real one does. `fault` may lose a "request" or an "answer". */
class Server {
  fault = () => "";

  constructor(text) {
    const { actions, segments } = editorOf(text);
    this.actions = actions;
    this.stored = { version: 1, segments, comments: [] };
  }

  async save(version, patch) {
    const fault = this.fault();
    if (fault === "request") throw new Failure(0, "");
    if (version !== this.stored.version) throw new Failure(409, "");
    const content = applyPatch(this.stored, structuredClone(patch));
    if (!sameContent(content, this.stored, labels))
      this.stored = { ...content, version: version + 1 };
    if (fault === "answer") throw new Failure(0, "");
    return this.stored;
  }

  tab(backup) {
    const draft = new Draft(this.stored);
    const tab = { editor: new Editor(this.actions, draft), backup: null };
    tab.saver = new Saver(draft, this.stored.version, {
      save: (version, patch) => this.save(version, patch),
      load: async () => this.stored,
      keep: (kept) => (tab.backup = structuredClone(kept)),
      labels: () => labels,
      cursor: () => 0,
      onStatus() {},
      onAdopt() {},
    });
    draft.onChange = () => tab.saver.changed();
    if (backup) tab.saver.recover(backup);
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
  assert.equal(outline(server.stored), "0-2:1 2-4:3! 4-6:1");
});

test("a conflict that was never answered is asked again after a reload", async () => {
  const { server, second } = await twoTabsInConflict();
  const reloaded = server.tab(second.backup);
  await reloaded.saver.save();
  assert.equal(reloaded.saver.status, "conflict");
});

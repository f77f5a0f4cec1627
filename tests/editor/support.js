// Seeded random edits, and small lists to make them on.

import { Actions } from "../../frontend/static/editor/state/actions.js";
import { Draft } from "../../frontend/static/editor/state/draft.js";
import { Editor } from "../../frontend/static/editor/state/editor.js";
import { withComments } from "../../frontend/static/editor/state/patches.js";

/** `random(n)` gives a whole number below n, by the Park-Miller generator. */
export function seeded(seed) {
  let state = 1 + ((seed * 48271 + 11) % 2147483646);
  return (below) => (state = (state * 48271) % 2147483647) % below;
}

/** One action for each letter, a second apart. "s" is a select; equal letters are alike. */
export function actionsOf(letters) {
  const codes = [...letters].map((letter) => letter.charCodeAt(0));
  return new Actions({
    loops_per_second: 16,
    loop: codes.map((_, i) => 16 * i),
    likeness: codes,
    role: [...letters].map((letter) => Number(letter === "s")),
    roles: ["order", "select"],
  });
}

/** From "sa:1 sbb:2 cc", two pre-labelled segments and a gap. */
export function editorOf(text) {
  const segments = [];
  let letters = "";
  for (const [word, label] of text.split(" ").map((part) => part.split(":"))) {
    const [start, end] = [letters.length, (letters += word).length];
    if (label) segments.push({ start, end, label: +label, confidence: 0.9, confirmed: false });
  }
  return new Editor(actionsOf(letters), new Draft({ segments, comments: [] }));
}

export const outline = ({ segments }) =>
  segments.map((s) => `${s.start}-${s.end}:${s.label}${s.confirmed ? "!" : ""}`).join(" ");

export function randomText(random) {
  const word = () => ["sa", "saa", "sb", "a", "sab", "b"][random(6)];
  const part = () => (random(8) ? `${word()}:${1 + random(2)}` : word());
  return Array.from({ length: 1 + random(20) }, part).join(" ");
}

export function comment({ draft, comment: { action } }, text) {
  const comments = withComments(draft.comments, [{ action, text }]);
  draft.edit({ comments }, action, `comment ${action}`);
}

export function randomEdit(editor, random) {
  const anywhere = () => random(editor.length + 4) - 2;
  const side = () => (random(2) ? 1 : -1);
  if (random(3)) editor.moveTo(anywhere(), !random(4));
  else editor.moveBySegment(side(), !random(3));
  const edits = [
    () => editor.label(1 + random(3)),
    () => editor.clear(),
    () => editor.split(),
    () => editor.merge(side()),
    () => editor.boundaryToCursor(side()),
    () => editor.moveBoundary(editor.block[0], anywhere()),
    () => editor.accept(),
    () => editor.repeat(),
    () => editor.take(editor.target, editorOf(`${"a".repeat(editor.length)}:3`).segments),
    () => comment(editor, ["", "hm", "why?"][random(3)]),
    () => editor.undo(),
    () => editor.redo(),
  ];
  edits[random(edits.length)]();
}

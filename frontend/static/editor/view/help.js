// Tells people the keys, by the names on their own keyboard.

import { byId, make } from "./dom.js";

/** @import { Command } from "./commands.js" */

const APPLE = /Mac|iPhone|iPad/.test(navigator.platform);
/** @type {Record<string, string>} */
const NAMES = {
  ArrowDown: "↓",
  ArrowUp: "↑",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
  Delete: "Del",
  ...(APPLE && { Ctrl: "⌘", Delete: "⌦", Backspace: "⌫" }),
};

/** @param {string} key As `keyName` gives it. */
export const shownKey = (key) =>
  key
    .split("+")
    .map((part) => NAMES[part] ?? (part.length === 1 ? part.toUpperCase() : part))
    .join("+");

/**
 * Fill the help dialog.
 * @param {Record<string, Record<string, Command>>} groups
 * @param {boolean} adjudicating
 */
export function listKeys(groups, adjudicating) {
  const labelling = [{ keys: ["1…0"], help: "Label the segment or range" }];
  if (adjudicating) {
    labelling.push({ keys: ["q", "W…"], help: "Pick a side, by the key above its column" });
  }
  const sections = Object.entries(groups).map(([heading, commands]) => {
    const entries = [...(heading === "Edit" ? labelling : []), ...Object.values(commands)];
    const lines = entries.flatMap(({ keys, help }) => [
      make("dt", "", ...keys.slice(0, 2).map((key) => make("kbd", "", shownKey(key)))),
      make("dd", "", help),
    ]);
    return [make("h3", "", heading), make("dl", "", ...lines)];
  });
  const columns = [0, 1].map((side) => sections.filter((_, i) => i % 2 === side).flat());
  byId("keys").replaceChildren(...columns.map((column) => make("div", "", ...column)));
}

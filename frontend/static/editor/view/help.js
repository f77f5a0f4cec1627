// Tells people the keys, by the names on their own keyboard, and what the labels mean.

import { byId, coloured, make } from "./dom.js";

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
 * @param {Record<string, Record<string, { keys: string[], help: string }>>} groups
 */
export function listKeys(groups) {
  const sections = Object.entries(groups).map(([heading, commands]) => {
    const lines = Object.values(commands).flatMap(({ keys, help }) => [
      make("dt", "", ...keys.slice(0, 2).map((key) => make("kbd", "", shownKey(key)))),
      make("dd", "", help),
    ]);
    return [make("h3", "", heading), make("dl", "", ...lines)];
  });
  const columns = [0, 1].map((side) => sections.filter((_, i) => i % 2 === side).flat());
  byId("keys").replaceChildren(...columns.map((column) => make("div", "", ...column)));
}

/**
 * Fill the guide's list of labels.
 * @param {import("./copy.js").WorkingCopy} copy
 */
export function listMeanings({ labels, data }) {
  const meanings = labels.active.flatMap(({ name, colour, description }) => [
    make("dt", "", coloured(make("span", "dot"), colour), name),
    make("dd", "", description),
  ]);
  byId(`meanings-${data.layer.id}`).replaceChildren(...meanings);
}

// Names a key press the same way on every keyboard layout.

/** @typedef {Pick<KeyboardEvent, "key" | "code" | "shiftKey" | "ctrlKey" | "metaKey" | "altKey">} Press */

/**
 * "s", "Shift+m", "Ctrl+z", "3", "?", "ArrowDown" and so on. Command (⌘) counts as Ctrl.
 *
 * A Latin letter is the one printed on the key, wherever the layout puts it. A key of another
 * script is the Latin letter in its place. The number row gives digits, with or without Shift,
 * even where it types "é" or "ě".
 *
 * @param {Press} press
 */
export function keyName({ key, code, shiftKey, ctrlKey, metaKey, altKey }) {
  const held = (ctrlKey || metaKey ? "Ctrl+" : "") + (altKey ? "Alt+" : "");
  if (["?", "/", ".", ","].includes(key) && !code.startsWith("Numpad")) return held + key;
  const digit = /^Digit(\d)$/.exec(code)?.[1] ?? /^\d$/.exec(key)?.[0];
  if (digit) return held + digit;
  let name = key === " " ? "Space" : key;
  if (/^[a-z]$/i.test(key)) name = key.toLowerCase();
  else if (/^Key[A-Z]$/.test(code) && /^[\p{L}\p{M}]+$/u.test(key)) name = code[3].toLowerCase();
  return held + (shiftKey ? "Shift+" : "") + name;
}

const LETTERS = [..."asdfghjklqwertyuiopzxcvbnm"];

/** The keys that name the rows on the screen, from the top, after the "go to" key. */
export const ROW_KEYS = [...LETTERS, ..."1234567890", ...LETTERS.map((key) => `Shift+${key}`)];

/** The letters that no command takes: for labels, and for the sides of an adjudication. */
export const FREE_LETTERS = [..."qwetyabhilpvx"];

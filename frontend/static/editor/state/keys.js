// Names a key press the same way on every keyboard layout.

/** @typedef {Pick<KeyboardEvent, "key" | "code" | "shiftKey" | "ctrlKey" | "metaKey" | "altKey">} Press */

// Greek and Hebrew have punctuation on these keys, and no Q or W anywhere else.
/** @type {Record<string, string[]>} */
const IN_PLACE_OF_LETTERS = { KeyQ: [";", ":", "/"], KeyW: ["'", "׳"] };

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
  const typed = inOtherScript(key, code) ? code[3] : key;
  // Layouts differ in whether these need Shift.
  if (["?", "/", ".", ","].includes(typed) || /^\d$/.test(typed)) return held + typed;
  if (/^Digit\d$/.test(code)) return held + code[5];
  const name = /^[A-Z]$/.test(typed) ? typed.toLowerCase() : typed.replace(" ", "Space");
  return held + (shiftKey ? "Shift+" : "") + name;
}

/** @type {(key: string, code: string) => boolean} */
function inOtherScript(key, code) {
  if (!/^Key[A-Z]$/.test(code)) return false;
  // An input method, as for Korean or Chinese, hides the key.
  if (key === "Process" || IN_PLACE_OF_LETTERS[code]?.includes(key)) return true;
  return /^[\p{L}\p{M}]+$/u.test(key) && !/\p{Script=Latin}/u.test(key);
}

const LETTERS = [..."asdfghjklqwertyuiopzxcvbnm"];

/** The keys that name the rows on the screen, from the top, after the "go to" key. */
export const ROW_KEYS = [...LETTERS, ..."1234567890", ...LETTERS.map((key) => `Shift+${key}`)];

/** The letters that no command takes: for labels, and for the sides of an adjudication. */
export const FREE_LETTERS = [..."qwetyabhilpvx"];

import assert from "node:assert/strict";
import test from "node:test";

import { keyName } from "../../frontend/static/editor/state/keys.js";

for (const [layout, key, code, held, expected] of [
  ["US", "s", "KeyS", {}, "s"],
  ["US with Caps Lock", "S", "KeyS", {}, "s"],
  ["US", "Z", "KeyZ", { shiftKey: true, metaKey: true }, "Ctrl+Shift+z"],
  ["US", "?", "Slash", { shiftKey: true }, "?"],
  ["number pad", "7", "Numpad7", {}, "7"],
  ["number pad, unlocked", "Home", "Numpad7", {}, "Home"],
  ["Russian", "ы", "KeyS", {}, "s"],
  ["Russian", "я", "KeyZ", { ctrlKey: true }, "Ctrl+z"],
  ["Russian", "?", "Digit7", { shiftKey: true }, "?"],
  ["Greek", "σ", "KeyS", {}, "s"],
  ["Greek", ";", "KeyQ", {}, "q"],
  ["Hebrew", "/", "KeyQ", {}, "q"],
  ["Hebrew", "'", "KeyW", {}, "w"],
  ["Turkish F", "ı", "KeyR", {}, "ı"],
  ["BÉPO", "Dead", "KeyY", {}, "Dead"],
  ["Dvorak", "'", "KeyQ", {}, "'"],
  ["Korean, while composing", "Process", "KeyN", {}, "n"],
  ["AZERTY", "é", "Digit2", {}, "2"],
  ["AZERTY", "2", "Digit2", { shiftKey: true }, "2"],
  ["AZERTY", "m", "Semicolon", {}, "m"],
  ["AZERTY", "z", "KeyW", {}, "z"],
  ["AZERTY", "?", "KeyM", { shiftKey: true }, "?"],
  ["AZERTY", ".", "Comma", { shiftKey: true }, "."],
  ["QWERTZ", "z", "KeyY", {}, "z"],
  ["QWERTZ", "/", "Digit7", { shiftKey: true }, "/"],
  ["QWERTZ with AltGr", "²", "Digit2", { ctrlKey: true, altKey: true }, "Ctrl+Alt+2"],
  ["Dvorak", "s", "Semicolon", {}, "s"],
]) {
  test(`${layout}: ${key} on ${code} is ${expected}`, () => {
    assert.equal(keyName({ key, code, ...held }), expected);
  });
}

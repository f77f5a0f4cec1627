// The form for a note. htmx sends it, and swaps the list.

import { byId, setText } from "../editor/view/dom.js";
import { clockText } from "./clock.js";

/** @import { Clock } from "./clock.js" */

/**
 * @param {Clock} clock
 * @param {() => void} onChange
 */
export function offerNotes(clock, onChange) {
  const [panel, form] = [byId("notes"), byId("note-form", HTMLFormElement)];
  const text = byId("note-text", HTMLTextAreaElement);
  const changed = () => {
    setText(byId("note-count"), `${panel.querySelectorAll(".note").length || ""}`);
    onChange();
  };
  clock.listen((time) => setText(byId("note-time"), clockText(time)));
  text.addEventListener("focus", () => clock.pause());
  text.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
    if (event.key === "Escape") text.blur();
  });
  const time = /** @type {HTMLInputElement} */ (form.elements.namedItem("milliseconds"));
  panel.addEventListener("submit", () => (time.value = `${Math.round(clock.time * 1000)}`), true);
  form.addEventListener("htmx:afterRequest", (event) => {
    if (!(/** @type {CustomEvent} */ (event).detail.successful)) return;
    text.value = "";
    text.blur();
  });
  panel.addEventListener("htmx:afterSwap", changed);
  addEventListener("beforeunload", (event) => text.value.trim() && event.preventDefault());
  changed();
}

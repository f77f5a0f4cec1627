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
  const [text, error] = [byId("note-text", HTMLTextAreaElement), byId("note-error")];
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
  panel.addEventListener("htmx:beforeSwap", (event) => {
    const { detail } = /** @type {CustomEvent} */ (event);
    // After the login has run out, the answer is the login page.
    if (!detail.xhr.responseURL.endsWith(form.getAttribute("hx-post"))) {
      Object.assign(detail, { shouldSwap: false, isError: true });
    }
  });
  panel.addEventListener("htmx:afterRequest", (event) => {
    const { successful, xhr } = /** @type {CustomEvent} */ (event).detail;
    const explained = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
    const unsaved = "That was not saved. Check that you are online and logged in, and try again.";
    error.hidden = Boolean(successful);
    setText(error, explained ? xhr.responseText : unsaved);
    if (successful && event.target === form) {
      text.value = "";
      text.blur();
    }
  });
  panel.addEventListener("htmx:afterSwap", changed);
  addEventListener("beforeunload", (event) => text.value.trim() && event.preventDefault());
  changed();
}

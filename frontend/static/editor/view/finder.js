// The search box: words find rows as you type, and a time or a number goes there.

import { search } from "../state/search.js";
import { byId, composing, setText } from "./dom.js";

/** @import { List } from "./list.js" */
/** @import { Page } from "./page.js" */

export class Finder {
  input = byId("query", HTMLInputElement);
  /** Where the cursor was before the typing began. */
  #from = 0;

  /**
   * @param {Page} page
   * @param {List} list
   */
  constructor(page, list) {
    this.page = page;
    this.list = list;
    this.input.addEventListener("focus", () => (this.#from = page.editor.cursor));
    this.input.addEventListener("input", () => this.#find());
    byId("finder").addEventListener("submit", (event) => {
      event.preventDefault();
      if (!page.matches.length) this.clear();
      list.element.focus();
    });
    this.input.addEventListener("keydown", (event) => {
      if (composing(event)) return;
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) this.step(step);
      else if (event.key === "Escape") {
        this.clear();
        list.element.focus();
      } else return;
      event.preventDefault();
    });
    for (const [id, step] of Object.entries({ "found-next": 1, "found-previous": -1 })) {
      byId(id).addEventListener("click", () => {
        this.step(step);
        list.element.focus();
      });
    }
  }

  open() {
    this.input.focus();
    this.input.select();
  }

  clear() {
    this.input.value = "";
    this.page.matches = [];
    this.page.repaint();
  }

  /** @param {number} step To the next match if positive, else to the one before. */
  step(step) {
    const { matches, editor } = this.page;
    const next = matches.find((action) => action > editor.cursor) ?? matches[0];
    const previous = matches.findLast((action) => action < editor.cursor) ?? matches.at(-1);
    this.#go(step > 0 ? next : previous);
    return matches.length > 0;
  }

  paint() {
    const { matches, editor, actions } = this.page;
    const query = this.input.value.trim();
    const index = matches.indexOf(editor.cursor);
    const count = index < 0 ? `${matches.length} found` : `${index + 1} of ${matches.length}`;
    setText(byId("found"), query && actions.place(query) === undefined ? count : "");
    byId("found-next").hidden = byId("found-previous").hidden = !matches.length;
  }

  #find() {
    const { page } = this;
    const query = this.input.value.trim();
    const place = page.actions.place(query);
    page.matches = place === undefined ? search(query, page.editor, page.labels) : [];
    const match = page.matches.find((action) => action >= this.#from) ?? page.matches[0];
    this.#go(place ?? match ?? this.#from);
  }

  /** @param {number | undefined} action */
  #go(action) {
    if (action !== undefined) this.page.editor.moveTo(action);
    this.list.reveal(4);
    this.page.repaint();
  }
}

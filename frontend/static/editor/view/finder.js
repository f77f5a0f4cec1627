// The search box: words find rows as you type, and a time or a number goes there.

import { search } from "../state/search.js";
import { byId, composing, setText } from "./dom.js";

/** @import { List } from "./list.js" */
/** @import { Page } from "./page.js" */

export class Finder {
  input = byId("query", HTMLInputElement);
  /** Where the cursor was before the typing began. */
  #from = 0;
  /** @type {unknown[]} What the matches were found in. */
  #searched = [];

  /**
   * @param {Page} page
   * @param {List} list
   */
  constructor(page, list) {
    this.page = page;
    this.list = list;
    this.input.addEventListener("focus", () => {
      page.clock.pause();
      this.#from = page.editor.cursor;
    });
    this.input.addEventListener("input", () => this.#find());
    byId("finder").addEventListener("submit", (event) => {
      event.preventDefault();
      if (page.matches.length) page.say("Enter goes to the next match, until Esc ends the search.");
      else this.clear();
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
    [this.page.query, this.page.matches] = ["", []];
    this.page.repaint();
  }

  /** @param {number} step To the next match if positive, else to the one before. */
  step(step) {
    this.#search();
    const { matches, editor } = this.page;
    const next = matches.find((action) => action > editor.cursor) ?? matches[0];
    const previous = matches.findLast((action) => action < editor.cursor) ?? matches.at(-1);
    this.#go(step > 0 ? next : previous);
    return matches.length > 0;
  }

  paint() {
    this.#search();
    const { matches, editor, actions, query } = this.page;
    if (this.input.value.trim() !== query) this.input.value = query;
    const index = matches.indexOf(editor.cursor);
    const count = index < 0 ? `${matches.length} found` : `${index + 1} of ${matches.length}`;
    setText(byId("found"), query && actions.place(query) === undefined ? count : "");
    byId("found-next").hidden = byId("found-previous").hidden = !matches.length;
    byId("accept-key").hidden = Boolean(query);
  }

  /** Labels and comments are searched too, so the matches follow every edit. */
  #search() {
    const { page } = this;
    const { query, draft, labels } = page;
    const searched = [draft.segments, draft.comments, labels];
    if (!query || searched.every((part, i) => part === this.#searched[i])) return;
    this.#searched = searched;
    if (page.actions.place(query) === undefined) page.matches = search(query, page.editor, labels);
  }

  #find() {
    const { page } = this;
    [page.query, page.matches, this.#searched] = [this.input.value.trim(), [], []];
    this.#search();
    const place = page.actions.place(page.query);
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

// The comment box. While it has the focus it stays on one comment, and shows that one's changes.

import { keyName } from "../state/keys.js";
import { textsOf, withComments } from "../state/patches.js";
import { byId, composing } from "./dom.js";

/** @import { Draft } from "../state/draft.js" */
/** @import { AnyPage } from "./workbench.js" */

/** @typedef {{ draft: Draft, action: number }} Place */

/**
 * The server refuses NUL and half of a surrogate pair, and would so hold up every later edit.
 * @param {string} text
 */
const storable = (text) => text.replace(/[\0\p{Surrogate}]/gu, "").trim();

export class CommentBox {
  box = byId("comment", HTMLTextAreaElement);

  /**
   * @param {AnyPage} page
   * @param {() => Place} here Where a comment would go now.
   */
  constructor(page, here) {
    this.here = here;
    this.place = here();
    this.box.addEventListener("input", () => {
      const { draft, action } = this.place;
      const comments = withComments(draft.comments, [{ action, text: storable(this.box.value) }]);
      draft.edit({ comments }, page.cursor, `comment ${action}`);
      page.repaint();
    });
    this.box.addEventListener("focus", () => page.clock.pause());
    this.box.addEventListener("blur", () => page.repaint());
    this.box.addEventListener("keydown", (event) => {
      if (composing(event) || keyName(event) !== "Escape") return;
      event.preventDefault();
      page.focus();
    });
  }

  paint() {
    const typing = document.activeElement === this.box;
    if (!typing) this.place = this.here();
    const text = textsOf(this.place.draft).get(this.place.action) ?? "";
    const shown = typing ? storable(this.box.value) : this.box.value;
    if (shown !== text && shown !== storable(text)) this.box.value = text;
  }
}

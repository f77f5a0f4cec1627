// A draft's content, and the undo history of this page's own edits to it.

import { applyPatch, isEmpty, patchesBetween } from "./patches.js";

/** @import { Content, Patch } from "./patches.js" */
/** @import { Range } from "./segments.js" */

/**
 * One undo step. It holds only what changed, so history needs no limit.
 * @typedef {object} Step
 * @property {Patch} forward
 * @property {Patch} back
 * @property {number} cursor
 * @property {number} order Rises over all drafts, so that a page with several undoes in order.
 * @property {string} [group] Consecutive comment edits of one group undo as one.
 */

let steps = 0;

export class Draft {
  /** @type {Step[]} */
  #done = [];
  /** @type {Step[]} */
  #undone = [];

  /** @param {Content} content */
  constructor({ segments, comments, dismissed = [] }) {
    this.segments = segments;
    this.comments = comments;
    this.dismissed = dismissed;
    /** Called after each edit. */
    this.onChange = () => {};
  }

  /** @returns {Content} */
  get content() {
    return { segments: this.segments, comments: this.comments, dismissed: this.dismissed };
  }

  /** When the step that `undo` would take back was made; 0 without one. */
  get lastDone() {
    return this.#done.at(-1)?.order ?? 0;
  }

  /** When the step that `redo` would make again was undone; 0 without one. */
  get lastUndone() {
    return this.#undone.at(-1)?.order ?? 0;
  }

  /**
   * Change the content, as one undo step.
   * @param {Partial<Content>} content
   * @param {number} cursor Where undo and redo return to.
   * @param {string} [group]
   * @returns {Range[] | null} The actions whose segments changed, or null if nothing did.
   */
  edit(content, cursor, group) {
    const { forward, back } = patchesBetween(this, { ...this.content, ...content });
    if (isEmpty(forward)) return null;
    const last = this.#done.at(-1);
    if (group && last?.group === group) last.forward = forward;
    else this.#done.push({ forward, back, cursor, group, order: ++steps });
    this.#undone = [];
    this.#apply(forward);
    return forward.within;
  }

  /**
   * Take in what was made somewhere else. Undo never takes that back: it is no step, and the
   * steps whose places it changed are forgotten.
   * @param {Content} content
   */
  adopt(content) {
    this.#hold(content);
    this.#done = stillFitting(this.#done, this.content, "forward", "back");
    this.#undone = stillFitting(this.#undone, this.content, "back", "forward");
  }

  /** @returns {number | undefined} The cursor of the step that was undone. */
  undo() {
    const step = this.#done.pop();
    if (!step) return;
    this.#undone.push({ ...step, order: ++steps });
    this.#apply(step.back);
    return step.cursor;
  }

  /** @returns {number | undefined} The cursor of the step that was made again. */
  redo() {
    const step = this.#undone.pop();
    if (!step) return;
    this.#done.push({ ...step, order: ++steps });
    this.#apply(step.forward);
    return step.cursor;
  }

  /** @param {Patch} patch */
  #apply(patch) {
    this.#hold(applyPatch(this, patch));
    this.onChange();
  }

  /** @param {Content} content */
  #hold({ segments, comments, dismissed = [] }) {
    [this.segments, this.comments, this.dismissed] = [segments, comments, dismissed];
  }
}

/**
 * The steps of a stack that find their places as they left them.
 * @param {Step[]} stack
 * @param {Content} content
 * @param {"forward" | "back"} left The patch that a step last applied.
 * @param {"forward" | "back"} next
 */
function stillFitting(stack, content, left, next) {
  const kept = [];
  for (const step of stack.toReversed()) {
    if (!isEmpty(patchesBetween(content, applyPatch(content, step[left])).forward)) continue;
    kept.push(step);
    content = applyPatch(content, step[next]);
  }
  return kept.reverse();
}

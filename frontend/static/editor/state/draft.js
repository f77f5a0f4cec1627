// A draft's content, its undo history, and which parts of it the server has yet to get.

import { applyPatch, isEmpty, patchesBetween, patchOf } from "./patches.js";
import { unite } from "./segments.js";

/** @import { Content, Patch } from "./patches.js" */
/** @import { Range } from "./segments.js" */

/**
 * One undo step. It holds only what changed, so history needs no limit.
 * @typedef {object} Step
 * @property {Patch} forward
 * @property {Patch} back
 * @property {number} cursor
 * @property {string} [group] Consecutive comment edits of one group undo as one.
 */

export class Draft {
  /** @type {Step[]} */
  #done = [];
  /** @type {Step[]} */
  #undone = [];
  /** @type {Range[]} */
  #unsavedRanges = [];
  /** @type {Set<number>} */
  #unsavedComments = new Set();

  /** @param {Content} content */
  constructor({ segments, comments }) {
    this.segments = segments;
    this.comments = comments;
    /** Called after each change. */
    this.onChange = () => {};
  }

  get canUndo() {
    return this.#done.length > 0;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  get hasUnsaved() {
    return this.#unsavedRanges.length + this.#unsavedComments.size > 0;
  }

  /**
   * Change the content, as one undo step.
   * @param {Partial<Content>} content
   * @param {number} cursor Where undo and redo return to.
   * @param {string} [group]
   * @returns {Range[] | null} The actions whose segments changed, or null if nothing did.
   */
  edit({ segments = this.segments, comments = this.comments }, cursor, group) {
    const { forward, back } = patchesBetween(this, { segments, comments });
    if (isEmpty(forward)) return null;
    const last = this.#done.at(-1);
    if (group && last?.group === group) last.forward = forward;
    else this.#done.push({ forward, back, cursor, group });
    this.#undone = [];
    this.#apply(forward);
    return forward.within;
  }

  /** @returns {number | undefined} The cursor of the step that was undone. */
  undo() {
    const step = this.#done.pop();
    if (!step) return;
    this.#undone.push(step);
    this.#apply(step.back);
    return step.cursor;
  }

  /** @returns {number | undefined} The cursor of the step that was made again. */
  redo() {
    const step = this.#undone.pop();
    if (!step) return;
    this.#done.push(step);
    this.#apply(step.forward);
    return step.cursor;
  }

  /** What changed since `markSaved`. */
  unsaved() {
    return patchOf(this, this.#unsavedRanges, this.#unsavedComments);
  }

  markSaved() {
    this.#unsavedRanges = [];
    this.#unsavedComments.clear();
  }

  /** @param {Patch} patch */
  markUnsaved({ within, comments }) {
    this.#unsavedRanges = unite([...this.#unsavedRanges, ...within]);
    for (const { action } of comments) this.#unsavedComments.add(action);
  }

  /** @param {Patch} patch */
  #apply(patch) {
    ({ segments: this.segments, comments: this.comments } = applyPatch(this, patch));
    this.markUnsaved(patch);
    this.onChange();
  }
}

// A draft's content, its undo history, and which parts of it the server has yet to get.

import { overlapping, unite } from "./segments.js";

/** @import { Content, Patch } from "./patches.js" */
/** @import { Range, Segments } from "./segments.js" */

/**
 * One undo step. It holds only the stretch that changed, so history needs no limit.
 * @typedef {object} Step
 * @property {number} index Where the stretch begins in the list of segments.
 * @property {Content} before
 * @property {Content} after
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
    const { index, removed, added } = difference(this.segments, segments);
    const before = { segments: removed, comments: this.comments };
    const after = { segments: added, comments };
    if (!removed.length && !added.length && !changedComments(before, after).length) return null;
    const last = this.#done.at(-1);
    if (group && last?.group === group) last.after = after;
    else this.#done.push({ index, before, after, cursor, group });
    this.#undone = [];
    return this.#swap(index, before, after);
  }

  /** @returns {number | undefined} The cursor of the step that was undone. */
  undo() {
    const step = this.#done.pop();
    if (!step) return;
    this.#undone.push(step);
    this.#swap(step.index, step.after, step.before);
    return step.cursor;
  }

  /** @returns {number | undefined} The cursor of the step that was made again. */
  redo() {
    const step = this.#undone.pop();
    if (!step) return;
    this.#done.push(step);
    this.#swap(step.index, step.before, step.after);
    return step.cursor;
  }

  /**
   * What changed since `markSaved`.
   * @returns {Patch}
   */
  unsaved() {
    const texts = new Map(this.comments.map(({ action, text }) => [action, text]));
    return {
      within: this.#unsavedRanges,
      segments: this.#unsavedRanges.flatMap((range) => overlapping(this.segments, range)),
      comments: [...this.#unsavedComments].map((action) => ({
        action,
        text: texts.get(action) ?? "",
      })),
    };
  }

  markSaved() {
    this.#unsavedRanges = [];
    this.#unsavedComments.clear();
  }

  /** @param {Pick<Patch, "within" | "comments">} patch */
  markUnsaved({ within, comments }) {
    this.#unsavedRanges = unite([...this.#unsavedRanges, ...within]);
    for (const { action } of comments) this.#unsavedComments.add(action);
  }

  /**
   * @param {number} index
   * @param {Content} from
   * @param {Content} to
   */
  #swap(index, from, to) {
    const rest = this.segments.slice(index + from.segments.length);
    this.segments = this.segments.slice(0, index).concat(to.segments, rest);
    this.comments = to.comments;
    const changed = changedRanges(from.segments, to.segments);
    this.markUnsaved({ within: changed, comments: changedComments(from, to) });
    this.onChange();
    return changed;
  }
}

/** @type {(a: Segments[0] | undefined, b: Segments[0]) => boolean} */
const same = (a, b) =>
  a === b ||
  (a?.start === b.start &&
    a.end === b.end &&
    a.label === b.label &&
    a.confirmed === b.confirmed &&
    a.confidence === b.confidence);

/**
 * What is left of two lists without their common beginning and end.
 * @param {Segments} old
 * @param {Segments} now
 */
function difference(old, now) {
  let [index, oldEnd, nowEnd] = [0, old.length, now.length];
  while (index < oldEnd && index < nowEnd && same(old[index], now[index])) index++;
  while (index < oldEnd && index < nowEnd && same(old[oldEnd - 1], now[nowEnd - 1])) {
    oldEnd--;
    nowEnd--;
  }
  return { index, removed: old.slice(index, oldEnd), added: now.slice(index, nowEnd) };
}

/** @type {(a: Segments, b: Segments) => Range[]} */
function changedRanges(a, b) {
  /** @type {(segments: Segments, others: Segments) => Range[]} */
  const onlyIn = (segments, others) => {
    const byStart = new Map(others.map((segment) => [segment.start, segment]));
    return segments.filter((s) => !same(byStart.get(s.start), s)).map((s) => [s.start, s.end]);
  };
  return unite([...onlyIn(a, b), ...onlyIn(b, a)]);
}

/** @type {(a: Content, b: Content) => Content["comments"]} */
function changedComments(a, b) {
  /** @type {(one: Content, other: Content) => Content["comments"]} */
  const onlyIn = (one, other) => {
    const texts = new Map(other.comments.map(({ action, text }) => [action, text]));
    return one.comments.filter(({ action, text }) => texts.get(action) !== text);
  };
  return a.comments === b.comments ? [] : [...onlyIn(a, b), ...onlyIn(b, a)];
}

// What a person does to a draft: the cursor, the selection and every editing operation.

import * as edits from "./segments.js";
import { bisect, blockAt, overlapping, segmentAt } from "./segments.js";
import { repeats } from "./similar.js";

/** @import { Actions } from "./actions.js" */
/** @import { Draft } from "./draft.js" */
/** @import { Range, Segments } from "./segments.js" */
/** @import { Repeat } from "./similar.js" */

export class Editor {
  cursor = 0;
  /** @type {number | null} The other end of the selected range, if there is one. */
  anchor = null;
  /** @type {{ base: Segments, range: Range } | null} Touching edits make one correction. */
  #correction = null;
  /** @type {{ segments: Segments, found: Repeat[] } | null} */
  #similar = null;

  /**
   * @param {Actions} actions
   * @param {Draft} draft
   * @param {Range[]} disputes In an adjudication, where the annotators differ.
   */
  constructor(actions, draft, disputes = []) {
    this.disputes = disputes;
    this.actions = actions;
    this.draft = draft;
    this.length = actions.length;
  }

  get segments() {
    return this.draft.segments;
  }

  get segment() {
    return segmentAt(this.segments, this.cursor);
  }

  get block() {
    return this.blockOf(this.cursor);
  }

  get dispute() {
    return this.disputeAt(this.cursor);
  }

  /** @param {number} action */
  disputeAt(action) {
    const found = this.disputes[bisect(this.disputes.length, (i) => this.disputes[i][1] > action)];
    return found?.[0] <= action ? found : undefined;
  }

  /**
   * The segment or gap that holds an action. Neighbouring disputes are each a gap of their own.
   * @param {number} action
   * @returns {Range}
   */
  blockOf(action) {
    const [start, end] = blockAt(this.segments, action, this.length);
    const dispute = !segmentAt(this.segments, action) && this.disputeAt(action);
    return dispute ? [Math.max(start, dispute[0]), Math.min(end, dispute[1])] : [start, end];
  }

  /**
   * What a label would go on: the selection, the segment or dispute, or the gap down to here.
   * @returns {Range}
   */
  get target() {
    const { anchor, cursor } = this;
    if (anchor !== null) return [Math.min(anchor, cursor), Math.max(anchor, cursor) + 1];
    return this.segment || this.dispute ? this.block : [this.block[0], cursor + 1];
  }

  /**
   * @param {number} action
   * @param {boolean} extend Whether to select from where the cursor was.
   */
  moveTo(action, extend = false) {
    this.anchor = extend ? (this.anchor ?? this.cursor) : null;
    this.cursor = Math.max(0, Math.min(action, this.length - 1));
  }

  /**
   * Go to the start of the next or previous segment. With `extend`, select whole segments.
   * @param {1 | -1} step
   */
  moveBySegment(step, extend = false) {
    const [start, end] = this.block;
    if (extend) {
      this.anchor ??= step > 0 ? start : end - 1;
      const [from, to] = this.blockOf(Math.max(0, Math.min(this.cursor + step, this.length - 1)));
      this.moveTo(step > 0 ? to - 1 : from, true);
    } else if (step > 0) this.moveTo(end < this.length ? end : this.cursor);
    else this.moveTo(start > 0 ? this.blockOf(start - 1)[0] : 0);
  }

  /** @param {number} label */
  label(label) {
    const range = this.target;
    const fresh = !segmentAt(this.segments, range[1] - 1) && !this.dispute;
    this.#correct(edits.paint(this.segments, range, label));
    // Unlabelled actions are worked through in order, so the cursor goes on to the next.
    this.moveTo(fresh ? range[1] : this.cursor);
  }

  clear() {
    return this.#correct(edits.replace(this.segments, [this.target], []));
  }

  /** Begin a segment at the cursor, or cut the selection out as one. */
  split() {
    const cuts = this.anchor === null ? [this.cursor] : this.target;
    return this.#correct(cuts.reduce(edits.split, this.segments));
  }

  /**
   * Join the selected segments, or this one and its neighbour. The first, or this one, names it.
   * @param {1 | -1} side
   */
  merge(side) {
    const touched = overlapping(this.segments, this.target);
    if (!touched.length) return false;
    const [{ start, end, label }] = touched;
    if (touched.length > 1) return this.#correct(edits.merge(this.segments, this.target, label));
    if (!segmentAt(this.segments, side > 0 ? end : start - 1)) return false;
    /** @type {Range} */
    const both = side > 0 ? [start, end + 1] : [start - 1, end];
    return this.#correct(edits.merge(this.segments, both, label));
  }

  /**
   * Move the segment's boundary on that side past the cursor's action, but never through the whole
   * segment. The cursor stays in the segment, so that the next press moves the same boundary.
   * @param {1 | -1} side
   */
  boundaryToCursor(side) {
    const { cursor } = this;
    const [start, end] = blockAt(this.segments, cursor, this.length);
    const [from, to] = side > 0 ? [end, cursor] : [start, cursor + 1];
    if (this.segment && (to === start || to === end)) return false;
    if (!this.moveBoundary(from, to)) return false;
    this.moveTo(cursor - side);
    return true;
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  moveBoundary(from, to) {
    return this.#correct(edits.moveBoundary(this.segments, from, to, this.length));
  }

  /** Confirm the segments in a range, and go on to what follows. */
  accept(range = this.target) {
    this.draft.edit({ segments: edits.accept(this.segments, range) }, this.cursor);
    this.moveTo(segmentAt(this.segments, range[1] - 1)?.end ?? range[1]);
  }

  /**
   * Confirm the segments in a range, except the disputed ones, which need a decision each.
   * @param {Range} range
   */
  acceptUndisputed(range) {
    const segments = edits.accept(this.segments, range, ({ start }) => !this.disputeAt(start));
    this.draft.edit({ segments }, this.cursor);
  }

  /**
   * Put other people's or earlier segments in a range.
   * @param {Range} range
   * @param {Segments} others
   */
  take(range, others) {
    const taken = edits.clipped(others, range).map((s) => edits.made(s.start, s.end, s.label));
    this.#correction = null;
    this.draft.edit({ segments: edits.replace(this.segments, [range], taken) }, this.cursor);
  }

  /** The comment in the selection or the segment; or else a new one, on the selected row. */
  get comment() {
    const selecting = this.anchor !== null;
    const [start, end] = selecting || this.segment ? this.target : [this.cursor, this.cursor + 1];
    const here = this.draft.comments.filter(({ action }) => action >= start && action < end);
    const nearest = here.findLast(({ action }) => action <= this.cursor) ?? here[0];
    return nearest ?? { action: selecting ? start : this.cursor, text: "" };
  }

  /** Where the last correction could be made again. */
  get similar() {
    if (!this.#correction) return [];
    if (this.#similar?.segments !== this.segments) {
      const { base, range } = this.#correction;
      const [before, after] = [overlapping(base, range), overlapping(this.segments, range)];
      const found = repeats({ before, after }, this.segments, this.actions).filter(
        ({ range }) => !this.disputes.some(([start, end]) => start < range[1] && range[0] < end),
      );
      this.#similar = { segments: this.segments, found };
    }
    return this.#similar.found;
  }

  /** Make the last correction in all similar places, as one undo step. Returns how many. */
  repeat() {
    const found = this.similar;
    const [ranges, added] = [found.map((f) => f.range), found.flatMap((f) => f.segments)];
    const segments = edits.replace(this.segments, ranges, added);
    this.draft.edit({ segments }, this.cursor);
    return found.length;
  }

  undo() {
    return this.#returnTo(this.draft.undo());
  }

  redo() {
    return this.#returnTo(this.draft.redo());
  }

  /** @param {number | undefined} cursor */
  #returnTo(cursor) {
    if (cursor !== undefined) this.moveTo(cursor);
    return cursor !== undefined;
  }

  /**
   * @param {Segments} segments
   * @returns {boolean} Whether anything changed.
   */
  #correct(segments) {
    const base = this.segments;
    const changed = this.draft.edit({ segments }, this.cursor);
    this.anchor = null;
    if (!changed) return false;
    const [start, end] = [changed[0][0], changed[changed.length - 1][1]];
    const last = this.#correction;
    this.#correction =
      last && start >= last.range[0] && end <= last.range[1] ? last : { base, range: [start, end] };
    return true;
  }
}

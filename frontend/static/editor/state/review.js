// What is left to look at: unsure pre-labels, gaps, disputes, and what was never on the screen.

import { clipped, gaps } from "./segments.js";

/** @import { Editor } from "./editor.js" */
/** @import { Range, Segments } from "./segments.js" */

export class Review {
  /** @type {number[]} The places that `next` went to, in order. */
  #trail = [];
  #seen;

  /**
   * @param {Editor} editor
   * @param {Range[]} seen
   */
  constructor(editor, seen) {
    this.editor = editor;
    this.#seen = new Uint8Array(editor.length);
    for (const range of seen) this.see(range);
  }

  /**
   * @param {Range} range
   * @returns {boolean} Whether any of it was new.
   */
  see([start, end]) {
    const fresh = this.#seen.subarray(start, end).includes(0);
    this.#seen.fill(1, start, end);
    return fresh;
  }

  /** @param {Segments[0]} segment */
  wasSeen({ start, end, confirmed }) {
    for (let action = start; !confirmed && action < end; action++) {
      if (this.#seen[action]) return true;
    }
    return confirmed;
  }

  /** @returns {Range[]} */
  seenRanges() {
    /** @type {Range[]} */
    const ranges = [];
    for (let start = this.#seen.indexOf(1); start >= 0;) {
      const end = this.#seen.indexOf(0, start);
      ranges.push([start, end < 0 ? this.#seen.length : end]);
      start = end < 0 ? -1 : this.#seen.indexOf(1, end);
    }
    return ranges;
  }

  counts() {
    const { segments, length } = this.editor;
    const counts = { segments: segments.length, confirmed: 0, unseen: 0, unlabelled: length };
    for (const segment of segments) {
      counts.unlabelled -= segment.end - segment.start;
      if (segment.confirmed) counts.confirmed++;
      else if (!this.wasSeen(segment)) counts.unseen++;
    }
    return counts;
  }

  /** Where the confirmed work from the top of the list ends; the top again if it has no end. */
  frontier() {
    let reached = 0;
    for (const { start, end, confirmed } of this.editor.segments) {
      if (!confirmed || start > reached) break;
      reached = end;
    }
    return reached < this.editor.length ? reached : 0;
  }

  /** Disputes that confirmed segments do not yet cover. */
  openDisputes() {
    return this.editor.disputes.filter((dispute) => this.#undecided(dispute).length);
  }

  /**
   * Go to what is open of this dispute or the next, else to the next gap, else to the least sure
   * pre-label not yet visited.
   * @returns {boolean} Whether there was such a place.
   */
  next() {
    const { segments, length, cursor, disputes, dispute, segment } = this.editor;
    const undecided = disputes.flatMap((one) => this.#undecided(one));
    const open = undecided.length ? undecided : gaps(segments, length);
    const [rest] = dispute && segment?.confirmed ? this.#undecided(dispute) : [];
    const place =
      (rest ?? open.find(([start]) => start > cursor) ?? open.at(0))?.[0] ?? this.#leastSure();
    if (place === undefined) return false;
    this.#trail.push(place);
    this.editor.moveTo(place);
    return true;
  }

  /**
   * Go to the next or previous dispute, settled or not. After the last comes the first.
   * @param {1 | -1} step
   */
  stepDispute(step) {
    const { disputes, dispute, cursor } = this.editor;
    const from = dispute?.[0] ?? cursor;
    const ordered = step > 0 ? disputes : disputes.toReversed();
    const found = ordered.find(([start]) => (start - from) * step > 0) ?? ordered.at(0);
    if (found) this.editor.moveTo(found[0]);
    return Boolean(found);
  }

  /** Go back to where `next` went before. */
  back() {
    if (this.#trail.at(-1) === this.editor.cursor && this.#trail.length > 1) this.#trail.pop();
    const place = this.#trail.at(-1);
    if (place === undefined || place === this.editor.cursor) return false;
    this.editor.moveTo(place);
    return true;
  }

  /**
   * The parts of a dispute that have no confirmed segment.
   * @param {Range} dispute
   */
  #undecided([start, end]) {
    const decided = clipped(this.editor.segments, [start, end]).filter((s) => s.confirmed);
    return gaps(decided, end, start);
  }

  /** @returns {number | undefined} */
  #leastSure() {
    const visited = new Set(this.#trail);
    const proposed = this.editor.segments.filter((s) => !s.confirmed && s.confidence !== null);
    let left = proposed.filter(({ start }) => !visited.has(start));
    if (!left.length) [left, this.#trail] = [proposed, []];
    if (!left.length) return undefined;
    return left.reduce((a, b) => (Number(b.confidence) < Number(a.confidence) ? b : a)).start;
  }
}

// Episodes as a draft keeps them, and edits of a list of them.
//
// Episodes overlap only when their labels differ. So a draft gives each label a stretch of one long
// line, and holds them there as it holds segments: undo, saving and merging are the editor's own.

import { made } from "../../editor/state/segments.js";

/** @import { Labels } from "../../editor/state/labels.js" */
/** @import { Segment, Segments } from "../../editor/state/segments.js" */

/** @typedef {{ start: number, end: number, label: number }} Span In game loops. */

// More loops than any game has: a month.
const STRETCH = 2 ** 26;

/**
 * Where a loop of a label's track lies on the line.
 * @type {(label: number, loop: number) => number}
 */
export const onLine = (label, loop) => label * STRETCH + loop;

/** @param {number} position On the line. */
export const loopAt = (position) => position % STRETCH;

/** @param {number} position On the line. */
export const labelAt = (position) => Math.floor(position / STRETCH);

/** @type {(episodes: Segments) => Segments} */
export const lined = (episodes) =>
  episodes
    .map((e) => ({ ...e, start: onLine(e.label, e.start), end: onLine(e.label, e.end) }))
    .sort((a, b) => a.start - b.start);

/**
 * In game loops again, and in order of time. A tag stays as it is.
 * @type {(segments: Segments) => Segment[]}
 */
export const timed = (segments) =>
  segments
    .map((s) => ({ ...s, start: loopAt(s.start), end: loopAt(s.end) }))
    .sort((a, b) => a.start - b.start || a.end - b.end || a.label - b.label);

/**
 * Whether two spans share a track and some time.
 * @type {(a: Span, b: Span, labels: Labels) => boolean}
 */
export const meet = (a, b, labels) =>
  a.start < b.end && b.start < a.end && labels.get(a.label).id === labels.get(b.label).id;

/**
 * Add a person's episode. It replaces the proposals that it meets, and joins their own.
 * @param {Segments} episodes
 * @param {Span} span
 * @param {Labels} labels
 * @returns {[episodes: Segments, added: Segment]}
 */
export function put(episodes, span, labels) {
  const own = [span, ...episodes.filter((e) => e.confirmed && meet(e, span, labels))];
  const [start, end] = [Math.min(...own.map((e) => e.start)), Math.max(...own.map((e) => e.end))];
  const added = made(start, end, span.label);
  return [[...episodes.filter((e) => !meet(e, added, labels)), added], added];
}

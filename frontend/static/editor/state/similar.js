// Finds the places where a correction would apply again.

import { made, overlapping } from "./segments.js";

/** @import { Actions } from "./actions.js" */
/** @import { Range, Segment, Segments } from "./segments.js" */

/**
 * Neighbouring segments as they were, and what a person made of them.
 * @typedef {{ before: Segments, after: Segments }} Correction
 */
/** @typedef {{ range: Range, segments: Segments }} Repeat */

/**
 * Each run of pre-labels that is like the corrected one, with the correction made there.
 *
 * A new label or a merge fits segments with the same label and the same sorts of orders, however
 * many. A new boundary has to fall between the same two actions, so every action must be alike.
 *
 * @param {Correction} correction
 * @param {Segments} segments
 * @param {Actions} actions
 * @returns {Repeat[]}
 */
export function repeats({ before, after }, segments, actions) {
  if (!isRun(before) || !isRun(after) || !differ(before, after)) return [];
  const edges = edgesOf(before);
  if (after[0].start !== edges[0] || after.at(-1)?.end !== edges.at(-1)) return [];
  const exact = after.some(({ end }) => !edges.includes(end));
  /** @param {Segment} segment */
  const signature = (segment) => (exact ? everyAction : sortsOfOrders)(segment, actions);
  const wanted = before.map(signature);

  /** @type {Repeat[]} */
  const found = [];
  for (let i = 0; i + before.length <= segments.length; i++) {
    const fits = before.every(({ label }, k) => {
      const other = segments[i + k];
      return !other.confirmed && other.label === label && signature(other) === wanted[k];
    });
    const run = fits ? segments.slice(i, i + before.length) : [];
    if (!isRun(run) || overlapping(run, [edges[0], edges[before.length]]).length) continue;
    const theirs = edgesOf(run);
    /** @param {number} edge */
    const moved = (edge) => (exact ? edge - edges[0] + theirs[0] : theirs[edges.indexOf(edge)]);
    found.push({
      range: [theirs[0], theirs[run.length]],
      segments: after.map(({ start, end, label }) => made(moved(start), moved(end), label)),
    });
    i += run.length - 1;
  }
  return found;
}

/** @param {Segments} run */
const isRun = (run) => run.length > 0 && run.every((s, i) => !i || run[i - 1].end === s.start);

/** @param {Segments} run */
const edgesOf = (run) => [run[0].start, ...run.map(({ end }) => end)];

/** @type {(a: Segments, b: Segments) => boolean} */
const differ = (a, b) =>
  a.length !== b.length || a.some((s, i) => s.end !== b[i].end || s.label !== b[i].label);

/** @type {(segment: Segment, actions: Actions) => string} */
const everyAction = ({ start, end }, actions) => actions.columns.likeness.slice(start, end).join();

/** @type {(segment: Segment, actions: Actions) => string} */
function sortsOfOrders({ start, end }, actions) {
  const all = actions.columns.likeness.slice(start, end);
  const orders = all.filter((_, i) => actions.role(start + i) !== "select");
  return [...new Set(orders.length ? orders : all)].sort().join();
}

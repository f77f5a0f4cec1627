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
  const tests = before.map((model) => (exact ? sameActions : sameOrders)(model, actions));
  /** @type {(k: number, other: Segment) => boolean} */
  const fits = (k, other) => !other.confirmed && other.label === before[k].label && tests[k](other);

  /** @type {Repeat[]} */
  const found = [];
  for (let i = 0; i + before.length <= segments.length; i++) {
    let fitting = 0;
    while (fitting < before.length && fits(fitting, segments[i + fitting])) fitting++;
    if (fitting < before.length) continue;
    const run = segments.slice(i, i + before.length);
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

/** @typedef {(model: Segment, actions: Actions) => (other: Segment) => boolean} Likeness */

/** @type {Likeness} */
function sameActions(model, { columns: { likeness } }) {
  const wanted = likeness.slice(model.start, model.end);
  return ({ start, end }) =>
    end - start === wanted.length && wanted.every((code, i) => likeness[start + i] === code);
}

/** @type {Likeness} */
function sameOrders(model, actions) {
  const wanted = [...sortsOfOrders(model, actions)];
  return (other) => {
    const sorts = sortsOfOrders(other, actions);
    return sorts.size === wanted.length && wanted.every((sort) => sorts.has(sort));
  };
}

/**
 * Selects count only in a segment that has nothing else.
 * @type {(segment: Segment, actions: Actions) => Set<number>}
 */
function sortsOfOrders({ start, end }, actions) {
  const { likeness } = actions.columns;
  const sorts = new Set();
  for (let action = start; action < end; action++) {
    if (actions.role(action) !== "select") sorts.add(likeness[action]);
  }
  return sorts.size ? sorts : new Set(likeness.slice(start, end));
}

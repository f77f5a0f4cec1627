// Patches: the parts of a draft that changed, as they are saved, backed up and merged.

import { differences, overlapping, replace } from "./segments.js";

/** @import { Labels } from "./labels.js" */
/** @import { Range, Segments } from "./segments.js" */

/** @typedef {{ action: number, text: string }} Comment */
/**
 * @typedef {object} Content
 * @property {Segments} segments
 * @property {readonly Comment[]} comments
 * @property {readonly string[]} [dismissed] The ids of the disputes settled as no episode, sorted.
 */
/**
 * `segments` replace all that lies `within` the ranges. A comment without text is removed.
 * `dismissed` is there only if it changed.
 * @typedef {Content & { within: Range[] }} Patch
 */

/** @param {Patch} patch */
export const isEmpty = (patch) =>
  !patch.within.length && !patch.comments.length && !patch.dismissed;

/** @type {(comments: readonly Comment[], changes: readonly Comment[]) => readonly Comment[]} */
export function withComments(comments, changes) {
  if (!changes.length) return comments;
  const byAction = new Map([...comments, ...changes].map((comment) => [comment.action, comment]));
  return [...byAction.values()].filter(({ text }) => text).sort((a, b) => a.action - b.action);
}

/** @type {(content: Content, patch: Patch) => Content} */
export const applyPatch = ({ segments, comments, dismissed }, patch) => ({
  segments: replace(segments, patch.within, patch.segments),
  comments: withComments(comments, patch.comments),
  dismissed: patch.dismissed ?? dismissed,
});

/**
 * The patch that gives these ranges, and the comments on these actions, what `content` has there.
 * @type {(content: Content, within: Range[], commented: Iterable<number>) => Patch}
 */
function patchOf(content, within, commented) {
  const texts = textsOf(content);
  return {
    within,
    segments: within.flatMap((range) => overlapping(content.segments, range)),
    comments: [...commented].map((action) => ({ action, text: texts.get(action) ?? "" })),
  };
}

/** @type {(from: Content, to: Content) => { forward: Patch, back: Patch }} */
export function patchesBetween(from, to) {
  const within = differences(from.segments, to.segments);
  const [before, after] = [textsOf(from), textsOf(to)];
  const actions = new Set([...before.keys(), ...after.keys()]);
  const commented = [...actions].filter((action) => before.get(action) !== after.get(action));
  const [forward, back] = [to, from].map((content) => patchOf(content, within, commented));
  const [was, now] = [from.dismissed ?? [], to.dismissed ?? []];
  if (was.join() !== now.join()) [forward.dismissed, back.dismissed] = [now, was];
  return { forward, back };
}

/** @param {Content} content */
export const textsOf = ({ comments }) =>
  new Map(comments.map(({ action, text }) => [action, text]));

/**
 * Whether two drafts say the same. Labels that were merged count as one.
 * @type {(a: Content, b: Content, labels: Labels) => boolean}
 */
export function sameContent(a, b, labels) {
  /** @param {Content} content */
  const summary = ({ segments, comments, dismissed = [] }) =>
    JSON.stringify([
      segments.map((s) => [s.start, s.end, labels.get(s.label).id, s.confirmed]),
      comments.map(({ action, text }) => [action, text]),
      dismissed,
    ]);
  return summary(a) === summary(b);
}

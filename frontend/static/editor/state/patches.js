// Patches: the parts of a draft that changed, as they are saved, backed up and merged.

import { overlapping, replace } from "./segments.js";

/** @import { Labels } from "./labels.js" */
/** @import { Range, Segments } from "./segments.js" */

/** @typedef {{ action: number, text: string }} Comment */
/** @typedef {{ segments: Segments, comments: readonly Comment[] }} Content */
/**
 * `segments` replace all that lies `within` the ranges. A comment without text is removed.
 * @typedef {Content & { within: Range[] }} Patch
 */

/** @param {Patch} patch */
export const isEmpty = (patch) => !patch.within.length && !patch.comments.length;

/** @type {(comments: readonly Comment[], changes: readonly Comment[]) => readonly Comment[]} */
export function withComments(comments, changes) {
  if (!changes.length) return comments;
  const byAction = new Map([...comments, ...changes].map((comment) => [comment.action, comment]));
  return [...byAction.values()].filter(({ text }) => text).sort((a, b) => a.action - b.action);
}

/** @type {(content: Content, patch: Patch) => Content} */
export function applyPatch({ segments, comments }, patch) {
  for (const range of patch.within) {
    segments = replace(segments, range, overlapping(patch.segments, range));
  }
  return { segments, comments: withComments(comments, patch.comments) };
}

/**
 * Whether two drafts say the same. Labels that were merged count as one.
 * @type {(a: Content, b: Content, labels: Labels) => boolean}
 */
export function sameContent(a, b, labels) {
  /** @param {Content} content */
  const summary = ({ segments, comments }) =>
    JSON.stringify([
      segments.map((s) => [s.start, s.end, labels.get(s.label).id, s.confirmed]),
      comments.map(({ action, text }) => [action, text]),
    ]);
  return summary(a) === summary(b);
}

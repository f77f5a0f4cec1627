// Joins two sets of edits to one draft, and finds the places where they clash.

import { textsOf, withComments } from "./patches.js";
import { overlapping } from "./segments.js";

/** @import { Labels } from "./labels.js" */
/** @import { Content } from "./patches.js" */
/** @import { Range, Segment, Segments } from "./segments.js" */

/**
 * A place that both changed, each in their own way: its segments, or else its comment.
 * @typedef {{ range: Range, mine: Segments | string, theirs: Segments | string }} Clash
 */

const LONGEST_COMMENT = 2000;

/**
 * A correction beats a bare accept. Of two corrections mine wins, and two comments are both kept.
 * @param {Content} base What both began from.
 * @param {Content} mine
 * @param {Content} theirs
 * @param {Labels} labels
 * @returns {{ content: Content, clashes: Clash[] }}
 */
export function merged(base, mine, theirs, labels) {
  /** @type {Clash[]} */
  const clashes = [];
  /** @param {Segments} run */
  const said = (run) => run.map((s) => [s.start, s.end, labels.get(s.label).id]).join();
  const lists = [base.segments, mine.segments, theirs.segments];

  const segments = cells(lists.flat()).flatMap((range) => {
    const [old, own, other] = lists.map((list) => overlapping(list, range));
    if (said(own) === said(other)) {
      const before = said(own) === said(old) ? old : [];
      return own.map((s, i) => (s.confirmed === Boolean(before[i]?.confirmed) ? other[i] : s));
    }
    if (said(own) === said(old)) return other;
    if (said(other) !== said(old)) clashes.push({ range, mine: own, theirs: other });
    return own;
  });

  const texts = [base, mine, theirs].map(textsOf);
  const changes = [...new Set([...texts[0].keys(), ...texts[1].keys()])].flatMap((action) => {
    const [old, own, other] = texts.map((each) => each.get(action) ?? "");
    if (own === old || own === other) return [];
    if (other === old) return [{ action, text: own }];
    clashes.push({ range: [action, action + 1], mine: own, theirs: other });
    const both = own.includes(other) ? own : other.includes(own) ? other : `${other}\n${own}`;
    return [{ action, text: both.length > LONGEST_COMMENT ? own : both }];
  });
  const comments = withComments(theirs.comments, changes);

  const [old, own, other] = [base, mine, theirs].map(({ dismissed }) => new Set(dismissed));
  const dismissed = [...new Set([...own, ...other])]
    .filter((id) => !old.has(id) || (own.has(id) && other.has(id)))
    .sort();
  return { content: { segments, comments, dismissed }, clashes };
}

/**
 * The smallest ranges that none of the segments reaches out of.
 * @param {Segment[]} segments
 */
function cells(segments) {
  /** @type {Range[]} */
  const found = [];
  for (const { start, end } of segments.sort((a, b) => a.start - b.start)) {
    const last = found.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else found.push([start, end]);
  }
  return found;
}

// Edits of a sorted list of segments. Each returns a new list that shares the untouched segments.

/**
 * Actions `start` (inclusive) to `end` (exclusive), with a label's id.
 * @typedef {object} Segment
 * @property {number} start
 * @property {number} end
 * @property {number} label
 * @property {number | null} confidence Null unless the rules or a model proposed it.
 * @property {boolean} confirmed Whether a person made or accepted it.
 */
/** @typedef {readonly Segment[]} Segments */
/** @typedef {[start: number, end: number]} Range */

/**
 * The first index below `length` that passes `test`, for a test that never fails after passing.
 * @param {number} length
 * @param {(index: number) => boolean} test
 */
export function bisect(length, test) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * The indexes, as a range, of the segments that overlap `range`.
 * @param {Segments} segments
 * @param {Range} range
 * @returns {Range}
 */
function indexes(segments, [start, end]) {
  return [
    bisect(segments.length, (i) => segments[i].end > start),
    bisect(segments.length, (i) => segments[i].start >= end),
  ];
}

/** @type {(segments: Segments, range: Range) => Segment[]} */
export const overlapping = (segments, range) => segments.slice(...indexes(segments, range));

/** @type {(segments: Segments, action: number) => Segment | undefined} */
export const segmentAt = (segments, action) => overlapping(segments, [action, action + 1])[0];

/**
 * The segment that holds an action, or else the whole gap around it.
 * @param {Segments} segments
 * @param {number} action
 * @param {number} length
 * @returns {Range}
 */
export function blockAt(segments, action, length) {
  const [first, last] = indexes(segments, [action, action + 1]);
  if (last > first) return [segments[first].start, segments[first].end];
  return [segments[first - 1]?.end ?? 0, segments[first]?.start ?? length];
}

/** @type {(segments: Segments, length: number, from?: number) => Range[]} */
export function gaps(segments, length, from = 0) {
  /** @type {Range[]} */
  const found = [];
  let reached = from;
  for (const { start, end } of segments) {
    if (start > reached) found.push([reached, start]);
    reached = end;
  }
  if (reached < length) found.push([reached, length]);
  return found;
}

/**
 * Sorted ranges that cover the same actions and do not touch.
 * @param {Range[]} ranges
 */
function unite(ranges) {
  /** @type {Range[]} */
  const united = [];
  for (const [start, end] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const last = united.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else united.push([start, end]);
  }
  return united;
}

/**
 * What lies in a range. A segment that reaches out of it is cut short.
 * @type {(segments: Segments, range: Range) => Segment[]}
 */
export function clipped(segments, [start, end]) {
  const inside = start < end ? overlapping(segments, [start, end]) : [];
  const last = inside.length - 1;
  if (inside[0]?.start < start) inside[0] = { ...inside[0], start };
  if (inside[last]?.end > end) inside[last] = { ...inside[last], end };
  return inside;
}

/**
 * Put `added` in place of whatever lies in the ranges, which are in order.
 * @type {(segments: Segments, ranges: Range[], added: Segments) => Segments}
 */
export function replace(segments, ranges, added) {
  if (!ranges.length) return segments;
  const parts = ranges.flatMap(([, end], i) => [
    overlapping(added, ranges[i]),
    clipped(segments, [end, ranges[i + 1]?.[0] ?? Infinity]),
  ]);
  return clipped(segments, [0, ranges[0][0]]).concat(...parts);
}

/**
 * The ranges where two lists differ. No segment of either reaches across a range's end.
 * @type {(a: Segments, b: Segments) => Range[]}
 */
export function differences(a, b) {
  /** @type {Range[]} */
  const ranges = [];
  for (let i = 0, k = 0; i < a.length || k < b.length;) {
    if (a[i] === b[k] || same(a[i], b[k])) {
      i++;
      k++;
    } else {
      const { start, end } = k === b.length || a[i]?.start <= b[k].start ? a[i++] : b[k++];
      ranges.push([start, end]);
    }
  }
  return unite(ranges);
}

/** @type {(a: Segment | undefined, b: Segment | undefined) => boolean} */
const same = (a, b) =>
  a?.start === b?.start &&
  a?.end === b?.end &&
  a?.label === b?.label &&
  a?.confirmed === b?.confirmed &&
  a?.confidence === b?.confidence;

/**
 * A segment that a person made.
 * @type {(start: number, end: number, label: number) => Segment}
 */
export const made = (start, end, label) => ({
  start,
  end,
  label,
  confidence: null,
  confirmed: true,
});

/**
 * Make a range one segment.
 * @type {(segments: Segments, range: Range, label: number) => Segments}
 */
export function paint(segments, [start, end], label) {
  const there = segmentAt(segments, start);
  if (there?.start === start && there.end === end && there.label === label) {
    return accept(segments, [start, end]);
  }
  return replace(segments, [[start, end]], [made(start, end, label)]);
}

/** @type {(segments: Segments, range: Range, only?: (segment: Segment) => boolean) => Segments} */
export function accept(segments, range, only = () => true) {
  const [first, last] = indexes(segments, range);
  const accepted = segments
    .slice(first, last)
    .map((s) => (only(s) ? { ...s, confirmed: true } : s));
  return segments.slice(0, first).concat(accepted, segments.slice(last));
}

/**
 * Begin a new segment at an action.
 * @type {(segments: Segments, action: number) => Segments}
 */
export function split(segments, action) {
  const whole = segmentAt(segments, action);
  if (!whole || whole.start === action) return segments;
  const { start, end, label } = whole;
  return replace(segments, [[start, end]], [made(start, action, label), made(action, end, label)]);
}

/**
 * Join whatever a range touches into one segment.
 * @type {(segments: Segments, range: Range, label: number) => Segments}
 */
export function merge(segments, [start, end], label) {
  const from = segmentAt(segments, start)?.start ?? start;
  return paint(segments, [from, segmentAt(segments, end - 1)?.end ?? end], label);
}

/**
 * Move the boundary that lies before action `from`. A segment that shrinks to nothing goes.
 * @type {(segments: Segments, from: number, to: number, length: number) => Segments}
 */
export function moveBoundary(segments, from, to, length) {
  const [above, below] = [segmentAt(segments, from - 1), segmentAt(segments, from)];
  if (from <= 0 || from >= length || above === below) return segments;
  const start = blockAt(segments, from - 1, length)[0];
  const end = blockAt(segments, from, length)[1];
  const at = Math.min(Math.max(to, start), end);
  if (at === from) return segments;
  const moved = [];
  if (above && at > start) moved.push(made(start, at, above.label));
  if (below && at < end) moved.push(made(at, end, below.label));
  return replace(segments, [[start, end]], moved);
}

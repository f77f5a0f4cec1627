// The whole game at a glance: labels over time, what is confirmed, and what needs a look.

import { clockText } from "../../game/clock.js";
import { bisect, clipped, differences, segmentAt } from "../state/segments.js";
import { byId } from "./dom.js";
import { Surface } from "./surface.js";

/** @import { Labels } from "../state/labels.js" */
/** @import { Segments } from "../state/segments.js" */
/** @import { List } from "./list.js" */
/** @import { Page } from "./page.js" */

const BAR = 5;
// From the top: marks, then bars, then the strip of progress, then the times.
const [BARS_TOP, BARS_BOTTOM, STRIP_TOP, STRIP_BOTTOM, TIMES_BASE] = [7, 42, 44, 47, 59];

export class Timeline {
  element = byId("timeline");
  /** @type {{ segments: Segments, labels: Labels, comments: unknown, matches: unknown } | null} */
  #drawn = null;
  /** The game is cut into slices of time. Each has a bar this wide, and begins at an action. */
  #bar = BAR;
  /** @type {number[]} */
  #firsts = [];
  #busiest = 1;

  /**
   * @param {Page} page
   * @param {List} list
   */
  constructor(page, list) {
    this.page = page;
    this.list = list;
    this.duration = Math.max(1, page.actions.seconds(page.actions.length - 1));
    const [canvas, frame, needle] = /** @type {HTMLElement[]} */ ([...this.element.children]);
    this.frame = frame;
    this.needle = needle;
    this.surface = new Surface(/** @type {HTMLCanvasElement} */ (canvas), () => {
      this.#drawn = null;
      this.paint();
    });
    this.element.addEventListener("pointerdown", (event) => {
      event.preventDefault();
      this.element.setPointerCapture(event.pointerId);
      this.#jump(event);
    });
    this.element.addEventListener("pointermove", (event) => {
      this.element.title = clockText(this.#secondsAt(event));
      if (this.element.hasPointerCapture(event.pointerId)) this.#jump(event);
    });
  }

  paint() {
    if (!this.surface.width) return;
    this.#draw();
    const [first, last] = this.list.visible;
    this.frame.style.transform = `translateX(${this.#x(first)}px)`;
    this.frame.style.width = `${this.#x(last - 1) - this.#x(first)}px`;
    this.needle.style.transform = `translateX(${this.#x(this.page.editor.cursor)}px)`;
  }

  /** @param {number} action */
  #x(action) {
    return (this.page.actions.seconds(action) / this.duration) * (this.surface.width - 1);
  }

  /** @param {PointerEvent} event */
  #secondsAt({ clientX }) {
    const { left, width } = this.element.getBoundingClientRect();
    return Math.min(Math.max((clientX - left) / width, 0), 1) * this.duration;
  }

  /** @param {PointerEvent} event */
  #jump(event) {
    this.page.editor.moveTo(this.page.actions.at(this.#secondsAt(event)), event.shiftKey);
    this.list.reveal(8);
    this.list.element.focus();
    this.page.repaint();
  }

  /** An edit draws only the slices that it touched. */
  #draw() {
    const { draft, labels, matches, actions } = this.page;
    const { segments, comments } = draft;
    const drawn = this.#drawn?.labels === labels ? this.#drawn : null;
    if (drawn?.segments === segments && drawn.comments === comments && drawn.matches === matches) {
      return;
    }
    this.#drawn = { segments, labels, comments, matches };
    if (!drawn) this.#layOut();
    const changed = drawn ? differences(drawn.segments, segments) : [[0, actions.length]];
    let slice = 0;
    for (const [start, end] of changed) {
      while (this.#firsts[slice + 1] < start) slice++;
      for (; slice + 1 < this.#firsts.length && this.#firsts[slice] <= end; slice++) {
        this.#drawSlice(slice);
      }
    }
    this.#drawMarks();
  }

  #layOut() {
    const { surface } = this;
    const { length } = this.page.actions;
    this.#bar = Math.min(12, Math.max(BAR, Math.round((4 * surface.width) / length)));
    const firsts = Array.from({ length: Math.ceil(surface.width / this.#bar) + 1 }, (_, slice) =>
      bisect(length, (action) => this.#x(action) >= slice * this.#bar),
    );
    this.#firsts = firsts;
    this.#busiest = Math.max(...firsts.slice(1).map((next, slice) => next - firsts[slice]));

    const steps = [10, 30, 60, 120, 300, 600, 1800];
    const step = steps.find((seconds) => (seconds / this.duration) * surface.width > 56) ?? 3600;
    surface.clear();
    surface.pen.fillStyle = surface.colour("muted");
    for (let seconds = 0; seconds <= this.duration; seconds += step) {
      const x = (seconds / this.duration) * surface.width;
      surface.pen.textAlign = seconds ? "center" : "left";
      if (x < surface.width - 16) surface.pen.fillText(clockText(seconds), x, TIMES_BASE);
    }
  }

  /**
   * A bar as tall as the slice is busy, divided among its labels, and its piece of the strip.
   * @param {number} slice
   */
  #drawSlice(slice) {
    const { draft, labels } = this.page;
    const { surface } = this;
    const [first, next, left] = [this.#firsts[slice], this.#firsts[slice + 1], slice * this.#bar];
    /** @type {Map<number, number>} */
    const counts = new Map();
    let confirmed = 0;
    for (const segment of clipped(draft.segments, [first, next])) {
      const size = segment.end - segment.start;
      counts.set(segment.label, (counts.get(segment.label) ?? 0) + size);
      if (segment.confirmed) confirmed += size;
    }

    surface.clear(left, BARS_TOP, this.#bar, BARS_BOTTOM - BARS_TOP);
    // The square root keeps quiet stretches readable beside a fight.
    const total = next - first;
    const height = Math.sqrt(total / this.#busiest) * (BARS_BOTTOM - BARS_TOP);
    let stacked = 0;
    /** @type {(colour: string, count: number) => void} */
    const stack = (colour, count) => {
      const bottom = Math.round((stacked / total) * height);
      stacked += count;
      const top = Math.round((stacked / total) * height);
      if (!count || top === bottom) return;
      surface.pen.fillStyle = colour;
      surface.pen.fillRect(left, BARS_BOTTOM - top, this.#bar - 1, top - bottom);
    };
    for (const [id, count] of [...counts].sort((a, b) => a[0] - b[0])) {
      stack(labels.get(id).colour, count);
    }
    stack(surface.colour("border"), total - stacked);

    // A slice without actions is as done as the action before it.
    const before = segmentAt(draft.segments, Math.max(0, first - 1));
    const done = total ? confirmed / total : Number(before?.confirmed ?? 0);
    surface.pen.fillStyle = surface.colour("border");
    surface.pen.fillRect(left, STRIP_TOP, this.#bar, STRIP_BOTTOM - STRIP_TOP);
    if (!done) return;
    surface.pen.fillStyle = surface.colour("ok");
    const width = Math.max(1, Math.floor(done * this.#bar));
    surface.pen.fillRect(left, STRIP_TOP, width, STRIP_BOTTOM - STRIP_TOP);
  }

  #drawMarks() {
    const { surface, page } = this;
    /** @type {[string, number[]][]} */
    const marks = [
      ["accent", page.editor.similar.map(({ range }) => range[0])],
      ["ok", page.editor.disputes.map(([start]) => start)],
      ["warn", page.review.openDisputes().map(([start]) => start)],
      ["warn", page.matches],
      ["text", page.draft.comments.map(({ action }) => action)],
    ];
    surface.clear(0, 0, surface.width, BARS_TOP);
    for (const [token, actions] of marks) {
      surface.pen.fillStyle = surface.colour(token);
      const places = new Set(actions.map((action) => Math.round(this.#x(action))));
      for (const x of places) surface.pen.fillRect(x - 1, 0, 2, 5);
    }
  }
}

// The whole game at a glance: labels over time, what is confirmed, and what needs a look.

import { clock } from "../state/actions.js";
import { byId } from "./dom.js";
import { Surface } from "./surface.js";

/** @import { List } from "./list.js" */
/** @import { Page } from "./page.js" */

const BAR = 5;
// From the top: marks, then bars, then the strip of progress, then the times.
const [BARS_TOP, BARS_BOTTOM, STRIP_TOP, TIMES_BASE] = [7, 42, 44, 59];

export class Timeline {
  element = byId("timeline");
  /** @type {unknown[]} What the canvas was last drawn from. */
  #drawn = [];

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
      this.#drawn = [];
      this.paint();
    });
    this.element.addEventListener("pointerdown", (event) => {
      event.preventDefault();
      this.element.setPointerCapture(event.pointerId);
      this.#jump(event);
    });
    this.element.addEventListener("pointermove", (event) => {
      this.element.title = clock(this.#secondsAt(event));
      if (this.element.hasPointerCapture(event.pointerId)) this.#jump(event);
    });
  }

  paint() {
    const { draft, labels, matches, editor } = this.page;
    if (!this.surface.width) return;
    const inputs = [draft.segments, draft.comments, labels, matches];
    if (inputs.some((input, i) => input !== this.#drawn[i])) this.#draw();
    this.#drawn = inputs;
    const [first, last] = this.list.visible;
    this.frame.style.transform = `translateX(${this.#x(first)}px)`;
    this.frame.style.width = `${this.#x(last - 1) - this.#x(first)}px`;
    this.needle.style.transform = `translateX(${this.#x(editor.cursor)}px)`;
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

  #draw() {
    const { surface, page } = this;
    const pen = surface.begin();
    this.#drawBars(pen);

    pen.fillStyle = surface.colour("border");
    pen.fillRect(0, STRIP_TOP, surface.width, 3);
    pen.fillStyle = surface.colour("ok");
    const last = page.actions.length - 1;
    let reached = 0;
    for (const { start, end, confirmed } of page.draft.segments) {
      const right = confirmed ? Math.ceil(this.#x(Math.min(end, last))) : 0;
      if (right <= reached) continue;
      const left = start ? Math.floor(this.#x(start)) : 0;
      pen.fillRect(left, STRIP_TOP, Math.max(1, right - left), 3);
      reached = right;
    }

    /** @type {[string, number[]][]} */
    const marks = [
      ["accent", page.editor.similar.map(({ range }) => range[0])],
      ["warn", page.review.openDisputes().map(([start]) => start)],
      ["warn", page.matches],
      ["text", page.draft.comments.map(({ action }) => action)],
    ];
    for (const [token, actions] of marks) {
      pen.fillStyle = surface.colour(token);
      const places = new Set(actions.map((action) => Math.round(this.#x(action))));
      for (const x of places) pen.fillRect(x - 1, 0, 2, 5);
    }

    const steps = [10, 30, 60, 120, 300, 600, 1800];
    const step = steps.find((seconds) => (seconds / this.duration) * surface.width > 56) ?? 3600;
    pen.fillStyle = surface.colour("muted");
    for (let seconds = 0; seconds <= this.duration; seconds += step) {
      const x = (seconds / this.duration) * surface.width;
      pen.textAlign = seconds ? "center" : "left";
      if (x < surface.width - 16) pen.fillText(clock(seconds), x, TIMES_BASE);
    }
  }

  /**
   * A bar for each slice of time, as tall as it is busy, and divided among its labels.
   * @param {CanvasRenderingContext2D} pen
   */
  #drawBars(pen) {
    const { actions, draft, labels } = this.page;
    const bar = Math.min(12, Math.max(BAR, Math.round((4 * this.surface.width) / actions.length)));
    const slices = Math.ceil(this.surface.width / bar);
    /** @param {number} action */
    const sliceOf = (action) => Math.floor(this.#x(action) / bar);
    const totals = new Uint32Array(slices);
    for (let action = 0; action < actions.length; action++) totals[sliceOf(action)]++;
    const counts = new Map(labels.all.map(({ id }) => [id, new Uint32Array(slices)]));
    for (const { start, end, label } of draft.segments) {
      const row = counts.get(label);
      for (let action = start; row && action < end; action++) row[sliceOf(action)]++;
    }

    // The root keeps quiet stretches readable beside a fight.
    const most = Math.max(...totals);
    const heights = [...totals].map((total) => Math.sqrt(total / most) * (BARS_BOTTOM - BARS_TOP));
    const filled = new Uint32Array(slices);
    /** @type {(colour: string, row: Uint32Array) => void} */
    const stack = (colour, row) => {
      pen.fillStyle = colour;
      row.forEach((count, slice) => {
        if (!count) return;
        const unit = heights[slice] / totals[slice];
        const bottom = Math.round(filled[slice] * unit);
        const top = Math.round((filled[slice] += count) * unit);
        if (top > bottom) pen.fillRect(slice * bar, BARS_BOTTOM - top, bar - 1, top - bottom);
      });
    };
    for (const [id, row] of counts) stack(labels.get(id).colour, row);
    stack(
      this.surface.colour("border"),
      totals.map((total, slice) => total - filled[slice]),
    );
  }
}

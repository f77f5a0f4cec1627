// Which part of the map is shown, and the pointer's ways of changing that.

/** @import { Surface } from "../editor/view/surface.js" */

const CLOSEST_CELLS = 24;

export class Viewport {
  zoom = 1;
  /** Pixels to a cell. */
  scale = 1;
  x = 0;
  y = 0;
  /** Whether the pointer has chosen what is shown. */
  byHand = false;

  /**
   * @param {Surface} surface
   * @param {number[]} extent Left, bottom, right and top, in cells.
   * @param {() => void} onChange
   */
  constructor(surface, extent, onChange) {
    this.surface = surface;
    this.extent = extent;
    this.onChange = onChange;
    const { canvas } = surface;
    canvas.addEventListener("dblclick", (event) =>
      this.zoom > 3 ? this.look() : this.#zoomAt(2.5, event),
    );
    // A pinch on a touchpad comes as a wheel with Ctrl. The wheel alone still scrolls the page.
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const turn = Math.max(-40, Math.min(event.deltaY, 40));
      this.#zoomAt(Math.exp(-turn / 120), event);
    });
    let last = { x: 0, y: 0 };
    canvas.addEventListener("pointerdown", (event) => {
      last = event;
      if (this.zoom > 1 && event.button === 0) canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      const [right, down] = [event.x - last.x, event.y - last.y];
      [last, this.byHand] = [event, true];
      this.set(this.x - right / this.scale, this.y + down / this.scale, this.zoom);
    });
  }

  /** The scale at which the whole map fits. */
  get #fitting() {
    const [left, bottom, right, top] = this.extent;
    return Math.min(this.surface.width / (right - left), this.surface.height / (top - bottom));
  }

  get #shorterSide() {
    return Math.min(this.surface.width, this.surface.height);
  }

  /**
   * @param {number} x
   * @param {number} y From the bottom, as the game counts.
   * @returns {[left: number, top: number]}
   */
  point = (x, y) => [
    this.surface.width / 2 + (x - this.x) * this.scale,
    this.surface.height / 2 - (y - this.y) * this.scale,
  ];

  /**
   * @param {{ x: number, y: number }} place
   * @param {number} margin In pixels.
   */
  shows({ x, y }, margin = 0) {
    const [across, up] = [Math.abs(x - this.x) * this.scale, Math.abs(y - this.y) * this.scale];
    return across < this.surface.width / 2 + margin && up < this.surface.height / 2 + margin;
  }

  /** Show so many cells around a place; without a place, the whole map. */
  look(x = this.x, y = this.y, cells = Infinity) {
    this.byHand = false;
    this.set(x, y, this.#shorterSide / cells / this.#fitting);
  }

  /**
   * Zoom by a factor, so that what lies under the pointer stays there.
   * @param {number} factor
   * @param {MouseEvent} event
   */
  #zoomAt(factor, { offsetX: left, offsetY: top }) {
    this.byHand = true;
    const zoom = this.#allowed(this.zoom * factor);
    const shift = (1 - this.zoom / zoom) / this.scale;
    const [right, down] = [left - this.surface.width / 2, top - this.surface.height / 2];
    this.set(this.x + right * shift, this.y - down * shift, zoom);
  }

  /** @param {number} zoom */
  #allowed(zoom) {
    return Math.max(1, Math.min(zoom, this.#shorterSide / CLOSEST_CELLS / this.#fitting) || 1);
  }

  /** Keeps the map in view. Without arguments, it fits the view to a new size. */
  set(x = this.x, y = this.y, zoom = this.zoom) {
    const [left, bottom, right, top] = this.extent;
    if (!this.#shorterSide) return;
    this.zoom = this.#allowed(zoom);
    this.byHand &&= this.zoom > 1;
    this.scale = this.#fitting * this.zoom || 1;
    /** @type {(value: number, low: number, high: number, pixels: number) => number} */
    const within = (value, low, high, pixels) => {
      // Closer in, a corner of the map may come to the middle, as fights are often there.
      const half = Math.min(pixels / this.scale, high - low) / 2 / Math.min(this.zoom, 2);
      return Math.max(low + half, Math.min(value, high - half));
    };
    this.x = within(x, left, right, this.surface.width);
    this.y = within(y, bottom, top, this.surface.height);
    this.surface.canvas.classList.toggle("zoomed", this.zoom > 1);
    this.onChange();
  }
}

// A canvas that stays sharp at any size, and paints in the page's own colours.

export class Surface {
  width = 0;
  height = 0;
  /** @type {Map<string, string>} */
  #colours = new Map();

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} onStale Called when the size or the colour scheme has changed.
   */
  constructor(canvas, onStale) {
    this.canvas = canvas;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    new ResizeObserver(([{ contentRect }]) => {
      [this.width, this.height] = [contentRect.width, contentRect.height];
      canvas.width = Math.round(this.width * devicePixelRatio);
      canvas.height = Math.round(this.height * devicePixelRatio);
      onStale();
    }).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
      this.#colours.clear();
      onStale();
    });
  }

  /** The pen, on an empty canvas that is measured in CSS pixels. */
  begin() {
    this.pen.reset();
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = "10px system-ui, sans-serif";
    return this.pen;
  }

  /**
   * A design token as a canvas takes it. Only a computed colour has `light-dark()` resolved.
   * @param {string} token
   */
  colour(token) {
    let colour = this.#colours.get(token);
    if (!colour) {
      this.canvas.style.color = `var(--${token})`;
      colour = getComputedStyle(this.canvas).color;
      this.#colours.set(token, colour);
    }
    return colour;
  }
}

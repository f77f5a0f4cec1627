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
      // Only here, since setting a font makes the browser work out the page's styles.
      this.pen.font = "10px system-ui, sans-serif";
      this.pen.scale(devicePixelRatio, devicePixelRatio);
      onStale();
    }).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
      this.#colours.clear();
      onStale();
    });
  }

  /** Empty the canvas, or a rectangle of it. Like the pen, it counts in CSS pixels. */
  clear(left = 0, top = 0, width = this.width, height = this.height) {
    this.pen.clearRect(left, top, width, height);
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

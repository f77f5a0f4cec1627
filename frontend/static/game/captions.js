// Words on the map: each is drawn once, and placed where it covers no other.

/** @import { Surface } from "../editor/view/surface.js" */

const LINE = 14;
const PADDING = 4;
const MOST_KEPT = 400;

export class Captions {
  /** @type {Map<string, ImageBitmap>} */
  #drawn = new Map();
  /** @type {number[][]} */
  #taken = [];

  /** @param {Surface} surface */
  constructor(surface) {
    this.surface = surface;
  }

  /** Begin a frame. */
  clear() {
    this.#taken = [];
    if (this.#drawn.size > MOST_KEPT) this.#drawn.clear();
  }

  /**
   * Add a line to those in the top left corner. They come first in a frame.
   * @param {string} line
   * @param {string} token The colour.
   */
  list(line, token) {
    const { image, width, height } = this.#image([line], token);
    const top = 6 + (height + 2) * this.#taken.length;
    this.#taken.push([6, top, width, height]);
    this.surface.pen.drawImage(image, 6, top, width, height);
  }

  /**
   * Keep captions off a circle.
   * @param {number} left
   * @param {number} top
   * @param {number} radius
   */
  avoid(left, top, radius) {
    this.#taken.push([left - radius, top - radius, 2 * radius, 2 * radius]);
  }

  /**
   * Write beside a circle, on its first free side. With none free, write nothing.
   * @param {string[]} lines
   * @param {string} token The colour.
   * @param {number} left
   * @param {number} top
   * @param {number} radius
   */
  write(lines, token, left, top, radius) {
    const { surface } = this;
    if (left < 0 || top < 0 || left > surface.width || top > surface.height) return;
    const { image, width, height } = this.#image(lines, token);
    const centred = Math.max(2, Math.min(left - width / 2, surface.width - width - 2));
    const gap = radius + 2;
    const sides = [
      [centred, top - gap - height],
      [centred, top + gap],
      [left + gap, top - height / 2],
      [left - gap - width, top - height / 2],
      [centred, top - gap - 2 * height - 2],
      [centred, top + gap + height + 2],
      [centred, top - gap - 3 * height - 4],
      [centred, top + gap + 2 * height + 4],
    ];
    const free = sides.find(
      ([x, y]) =>
        Math.min(x, y, surface.width - x - width, surface.height - y - height) >= 0 &&
        !this.#taken.some(
          ([a, b, w, h]) => x < a + w && a < x + width && y < b + h && b < y + height,
        ),
    );
    if (!free) return;
    this.#taken.push([...free, width, height]);
    surface.pen.drawImage(image, Math.round(free[0]), Math.round(free[1]), width, height);
  }

  /**
   * @param {string[]} lines
   * @param {string} token
   */
  #image(lines, token) {
    const key = token + lines.join("\n");
    const image = this.#drawn.get(key) ?? this.#draw(lines, token);
    this.#drawn.set(key, image);
    return {
      image,
      width: image.width / devicePixelRatio,
      height: image.height / devicePixelRatio,
    };
  }

  /**
   * @param {string[]} lines
   * @param {string} token
   */
  #draw(lines, token) {
    const image = new OffscreenCanvas(1, 1);
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (image.getContext("2d"));
    const font = "500 11px system-ui, sans-serif";
    pen.font = font;
    const width = Math.max(...lines.map((line) => pen.measureText(line).width)) + 2 * PADDING;
    const height = LINE * lines.length + 2;
    image.width = Math.ceil(width * devicePixelRatio);
    image.height = Math.ceil(height * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    [pen.fillStyle, pen.globalAlpha] = [this.surface.colour("surface"), 0.86];
    pen.roundRect(0, 0, width, height, 4);
    pen.fill();
    [pen.fillStyle, pen.globalAlpha, pen.font] = [this.surface.colour(token), 1, font];
    lines.forEach((line, i) => pen.fillText(line, PADDING, LINE * (i + 1) - 2));
    return image.transferToImageBitmap();
  }
}

// Words on the map: each is drawn once, and placed where it covers no unit and no other words.

/** @import { Surface } from "../editor/view/surface.js" */

const LINE = 14;
const PADDING = 4;
const MOST_KEPT = 400;
/** The side, in pixels, of the grid's squares that record where something is drawn. */
const SQUARE = 8;
const DISTANCES = [2, 16, 34, 56, 84, 120, 160];
const SIDES = [[0, -1], [0, 1], [1, 0], [-1, 0], [0.7, -0.7], [-0.7, -0.7], [0.7, 0.7], [-0.7, 0.7]]; // prettier-ignore

export class Captions {
  /** @type {Map<string, ImageBitmap>} */
  #drawn = new Map();
  #taken;
  #across;

  /** @param {Surface} surface */
  constructor(surface) {
    this.surface = surface;
    this.#across = Math.ceil(surface.width / SQUARE);
    this.#taken = new Uint8Array(this.#across * Math.ceil(surface.height / SQUARE));
  }

  /** Begin a frame. */
  clear() {
    this.#taken.fill(0);
    if (this.#drawn.size > MOST_KEPT) this.#drawn.clear();
  }

  /**
   * Keep captions off the square around a point.
   * @param {number} left
   * @param {number} top
   * @param {number} radius
   */
  avoid(left, top, radius) {
    this.#squares(left - radius, top - radius, 2 * radius, 2 * radius, true);
  }

  /**
   * Write lines, each in its colour, in the corner where they cover least.
   * @param {[line: string, token: string][]} lines
   */
  list(lines) {
    if (!lines.length) return;
    const { surface } = this;
    const images = lines.map(([line, token]) => this.#image([line], token));
    const width = Math.min(Math.max(...images.map((one) => one.width)), surface.width - 12);
    const height = (images[0].height + 2) * images.length;
    // The fourth corner has the buttons.
    const corners = [[6, 6], [6, surface.height - height - 4], [surface.width - width - 6, 6]]; // prettier-ignore
    const covered = corners.map(([x, y]) => this.#squares(x, y, width, height));
    const [left, top] = corners[covered.indexOf(Math.min(...covered))];
    this.#squares(left, top, width, height, true);
    images.forEach((one, i) => {
      const y = Math.round(top + (one.height + 2) * i);
      surface.pen.drawImage(one.image, Math.round(left), y, Math.min(one.width, width), one.height);
    });
  }

  /**
   * Write at the nearest free place around a circle, with a line to it if that is far.
   * With none free, write nothing.
   * @param {string[]} lines
   * @param {string} token The colour.
   * @param {number} left
   * @param {number} top
   * @param {number} radius
   */
  write(lines, token, left, top, radius) {
    const { surface } = this;
    const { image, width, height } = this.#image(lines, token);
    for (const distance of DISTANCES) {
      for (const [right, down] of SIDES) {
        const [toX, toY] = [left + right * (radius + distance), top + down * (radius + distance)];
        const wanted = toX + ((Math.sign(right) - 1) * width) / 2;
        const x = Math.max(2, Math.min(wanted, surface.width - width - 2));
        const y = toY + ((Math.sign(down) - 1) * height) / 2;
        if (y < 0 || y + height > surface.height || this.#squares(x, y, width, height)) continue;
        this.#squares(x, y, width, height, true);
        const { pen } = surface;
        if (distance > DISTANCES[1]) {
          pen.beginPath();
          pen.moveTo(left + right * radius, top + down * radius);
          pen.lineTo(Math.max(x, Math.min(toX, x + width)), toY);
          [pen.strokeStyle, pen.lineWidth] = [surface.colour(token), 0.5];
          pen.stroke();
        }
        return pen.drawImage(image, Math.round(x), Math.round(y), width, height);
      }
    }
  }

  /**
   * Count the squares of a rectangle that are taken.
   * @param {number} left
   * @param {number} top
   * @param {number} width
   * @param {number} height
   * @param {boolean} take Whether to mark all of them as taken.
   */
  #squares(left, top, width, height, take = false) {
    const first = (/** @type {number} */ pixel) => Math.max(0, Math.floor(pixel / SQUARE));
    const right = Math.min(left + width, this.surface.width) / SQUARE;
    const bottom = Math.min(top + height, this.surface.height) / SQUARE;
    let count = 0;
    for (let row = first(top); row < bottom; row++) {
      for (let column = first(left); column < right; column++) {
        count += this.#taken[row * this.#across + column];
        if (take) this.#taken[row * this.#across + column] = 1;
      }
    }
    return count;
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

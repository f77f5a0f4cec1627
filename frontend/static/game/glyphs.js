// Our own symbols for units and buildings, each drawn once and then stamped.
// Colour is never the only signal: one side's glyphs are round, and the other's pointed.

/** @import { Player, Thing, UnitType } from "./scene.js" */
/** @import { Surface } from "../editor/view/surface.js" */
/** @import { Viewport } from "./viewport.js" */

const STAGES = 6;
/** From so many pixels to a cell, each army unit is drawn large enough for its letters. */
const CLOSE_SCALE = 7.5;
const LETTERED_RADIUS = 7;
const LETTERED = ["army", "hallucination"];
// The sides of a building's tile, in pixels, from which it has room for two letters, and for one.
const [TWO_LETTERS, ONE_LETTER] = [13, 8];
const FONT = "px system-ui, sans-serif";

/**
 * Which of three shades of its owner's colour a kind of unit has, by its cost.
 * @param {UnitType} type
 */
export const shadeOf = ({ value }) => (value <= 75 ? "pale" : value <= 200 ? "plain" : "deep");

export class Glyphs {
  ratio = devicePixelRatio;
  /** @type {Map<UnitType, ImageBitmap[]>} */
  #drawn = new Map();

  /**
   * @param {Surface} surface
   * @param {number} scale Pixels to a cell.
   */
  constructor(surface, scale) {
    this.surface = surface;
    this.scale = scale;
    this.close = scale >= CLOSE_SCALE;
  }

  /**
   * In pixels. Units are larger than life, and grow more slowly than the zoom.
   * @param {UnitType} type
   */
  radius({ building, role, size }) {
    const { scale } = this;
    if (role === "mineral") return Math.max(1, 0.62 * scale);
    if (building) return Math.max(role === "summoned" ? 1 : 1.5, size * scale * 0.47);
    const lifelike = (size * scale) / 2;
    if (role === "worker" || role === "summoned") return Math.max(1.05 * scale ** 0.5, lifelike);
    if (this.close && !LETTERED.includes(role)) return 0.6 * scale;
    const least = this.close ? LETTERED_RADIUS + Math.min(size, 2) - 0.75 : 0;
    return Math.max((1.05 + 0.72 * Math.min(size, 2.5)) * scale ** 0.5, lifelike, least);
  }

  /**
   * @param {Thing} thing
   * @param {Viewport} view
   */
  stamp({ type, player, progress, shownX, shownY }, view) {
    const { surface, ratio } = this;
    const left = surface.width / 2 + (shownX - view.x) * view.scale;
    const top = surface.height / 2 - (shownY - view.y) * view.scale;
    const beyond = Math.max(-left, -top, left - surface.width, top - surface.height);
    if (beyond > 3 * view.scale) return;
    const stage = Math.floor(progress * STAGES);
    let ofType = this.#drawn.get(type);
    if (!ofType) this.#drawn.set(type, (ofType = []));
    const index = (player?.colour ?? 0) * (STAGES + 1) + stage;
    const image = (ofType[index] ??= this.#draw(type, player, stage / STAGES));
    // On whole pixels of the screen, where a copy needs no blending of neighbours.
    const x = Math.round(left * ratio - image.width / 2) / ratio;
    const y = Math.round(top * ratio - image.width / 2) / ratio;
    surface.pen.drawImage(image, x, y, image.width / ratio, image.width / ratio);
  }

  /**
   * @param {UnitType} type
   * @param {Player | undefined} player
   * @param {number} progress
   */
  #draw(type, player, progress) {
    const radius = this.radius(type);
    const side = Math.ceil(((type.building ? 2.6 : 3) * radius + 2) * devicePixelRatio);
    const image = new OffscreenCanvas(side, side);
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (image.getContext("2d"));
    pen.translate(image.width / 2, image.width / 2);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineJoin = "round";
    const colour = this.surface.colour(player?.token ?? `map-${type.role}`);
    const round = !player || player.colour % 2 === 1;
    [pen.fillStyle, pen.strokeStyle] = [colour, colour];
    if (!player) this.#scenery(pen, type, radius);
    else if (type.building) this.#building(pen, type, radius, round, progress);
    else this.#unit(pen, type, radius, round, progress);
    return image.transferToImageBitmap();
  }

  /**
   * @param {OffscreenCanvasRenderingContext2D} pen
   * @param {UnitType} type
   * @param {number} r
   */
  #scenery(pen, { role }, r) {
    if (role === "mineral") {
      pen.roundRect(-1.3 * r, -0.7 * r, 2.6 * r, 1.4 * r, r / 3);
    } else if (role === "geyser") {
      pen.arc(0, 0, 0.8 * r, 0, 2 * Math.PI);
    } else if (role === "tower") {
      pen.arc(0, 0, r, 0, 2 * Math.PI);
      pen.stroke();
      pen.beginPath();
      pen.arc(0, 0, r / 3, 0, 2 * Math.PI);
    } else {
      for (let i = 0; i < 6; i++) pen.lineTo(r * Math.cos(1.05 * i), r * Math.sin(1.05 * i));
    }
    pen.fill();
  }

  /**
   * Draw a building: a pale tile with its name, which fills from below while it is built.
   * @param {OffscreenCanvasRenderingContext2D} pen
   * @param {UnitType} type
   * @param {number} r
   * @param {boolean} round
   * @param {number} progress
   */
  #building(pen, type, r, round, progress) {
    const { role } = type;
    const colour = pen.fillStyle;
    if (role === "summoned") {
      pen.globalAlpha = 0.45;
      pen.arc(0, 0, 0.7 * r, 0, 2 * Math.PI);
      return pen.fill();
    }
    pen.roundRect(-r, -r, 2 * r, 2 * r, round ? 0.45 * r : 0);
    pen.fillStyle = this.surface.colour("map-ground");
    pen.fill();
    pen.save();
    pen.clip();
    [pen.fillStyle, pen.globalAlpha] = [colour, role === "town_hall" ? 0.5 : 0.26];
    pen.fillRect(-r, r, 2 * r, -2 * r * progress);
    pen.restore();
    pen.setLineDash(progress < 1 ? [2, 2] : []);
    pen.lineWidth = role === "town_hall" && r > 6 ? 1.5 : 1;
    pen.stroke();
    [pen.fillStyle, pen.globalAlpha] = [this.surface.colour("text"), 0.8];
    this.#inscribe(pen, type, r);
  }

  /**
   * @param {OffscreenCanvasRenderingContext2D} pen
   * @param {UnitType} type A building's.
   * @param {number} r
   */
  #inscribe(pen, { name, short, role }, r) {
    [pen.textAlign, pen.textBaseline, pen.font] = ["center", "middle", `500 9${FONT}`];
    const words = name.split(" ");
    if (r > 12 && words.every((word) => pen.measureText(word).width <= 2.2 * r)) {
      words.forEach((word, i) => pen.fillText(word, 0, 10 * i + 5.5 - 5 * words.length, 1.85 * r));
    } else if (2 * r >= TWO_LETTERS || (2 * r >= ONE_LETTER && role !== "gas")) {
      pen.font = `600 ${Math.max(7.5, Math.min(1.1 * r, 13))}${FONT}`;
      pen.fillText(2 * r >= TWO_LETTERS ? short : name[0], 0, 0.5, 1.75 * r);
    } else if (role === "gas") {
      pen.beginPath();
      pen.arc(0, 0, 0.4 * r, 0, 2 * Math.PI);
      pen.fill();
    } else {
      // A dash for supply, a plus for static defence, and a stroke for the rest.
      const dashed = role === "supply" || role === "defence";
      if (dashed) pen.fillRect(-0.55 * r, -0.15 * r, 1.1 * r, 0.3 * r);
      if (role !== "supply") pen.fillRect(-0.15 * r, -0.55 * r, 0.3 * r, 1.1 * r);
    }
  }

  /**
   * A triangle flies. What does not fight is hollow or pale.
   * @param {OffscreenCanvasRenderingContext2D} pen
   * @param {UnitType} type
   * @param {number} r
   * @param {boolean} round
   * @param {number} progress
   */
  #unit(pen, type, r, round, progress) {
    const { short, role, flying } = type;
    const polygon = (/** @type {number} */ corners, /** @type {number} */ reach) => {
      for (let i = 0; i < corners; i++) {
        const angle = (2 * Math.PI * i) / corners;
        pen.lineTo(reach * Math.sin(angle), reach * Math.cos(angle) * (round ? -1 : 1));
      }
      pen.closePath();
    };
    if (flying) polygon(3, (role === "supply" ? 1 : this.close ? 1.5 : 1.35) * r);
    else if (round) pen.arc(0, 0, r, 0, 2 * Math.PI);
    else polygon(4, 1.25 * r);
    if (role === "worker" || role === "summoned") {
      pen.globalAlpha = role === "worker" ? 0.85 : 0.45;
      return pen.fill();
    }
    const [edge, ink] = [this.surface.colour("map-edge"), this.surface.colour("text")];
    const fighting = role === "army" && progress === 1;
    const shade = fighting && this.close ? shadeOf(type) : "plain";
    if (fighting) pen.fill();
    if (shade !== "plain") {
      [pen.fillStyle, pen.globalAlpha] = shade === "pale" ? [edge, 0.62] : [ink, 0.4];
      pen.fill();
    }
    if (fighting && shade !== "pale") pen.strokeStyle = edge;
    [pen.globalAlpha, pen.lineWidth] = fighting ? [1, r > 3 ? 1 : 0.5] : [0.8, 1.2];
    pen.stroke();
    if (!this.close || !LETTERED.includes(role)) return;
    pen.fillStyle = fighting && shade !== "pale" ? edge : ink;
    [pen.textAlign, pen.textBaseline] = ["center", "middle"];
    pen.font = `700 ${Math.min((flying ? 0.95 : short.length > 1 ? 1.1 : 1.3) * r, 12)}${FONT}`;
    pen.fillText(short, 0, flying && !round ? 0 : 0.5, 1.55 * r);
  }
}

// What lies under the units: the ground that a game used, each player's land, and the resources.
// It changes slowly, so it has a canvas of its own, and while time moves it is redrawn seldom.

import { Surface } from "../editor/view/surface.js";
import { throttled } from "./clock.js";
import { Glyphs } from "./glyphs.js";

/** @import { Clock } from "./clock.js" */
/** @import { Ground, Scene } from "./scene.js" */
/** @import { Viewport } from "./viewport.js" */

const SHORE = 4.5;
const TERRITORY = 6.5;
const PAUSE_MS = 300;

export class Backdrop {
  #outline;
  #glyphs;
  #drawn = "";

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Scene} scene
   * @param {Clock} clock
   * @param {Viewport} view
   */
  constructor(canvas, scene, clock, view) {
    this.scene = scene;
    this.clock = clock;
    this.view = view;
    this.#outline = outline(scene.ground);
    this.surface = new Surface(canvas, () => {
      [this.#drawn, this.#glyphs] = ["", new Glyphs(this.surface, 0)];
      this.paint();
    });
    this.#glyphs = new Glyphs(this.surface, 0);
    clock.listen(throttled(PAUSE_MS, () => this.paint()));
  }

  paint() {
    const { surface, view, scene } = this;
    if (!surface.width || !view.surface.width) return;
    const standing = scene.things(this.clock.time).filter((thing) => thing.type.building);
    const places = standing.reduce((sum, { x, y }) => sum + Math.round(x) * 997 + Math.round(y), 0);
    const state = [view.x, view.y, view.scale, places].join();
    if (state === this.#drawn) return;
    this.#drawn = state;

    const { pen } = surface;
    surface.clear();
    pen.save();
    pen.translate(...view.point(0, 0));
    pen.scale(view.scale, -view.scale);
    pen.fillStyle = surface.colour("map-ground");
    pen.fill(this.#outline);
    pen.globalAlpha = 0.09;
    for (const player of scene.players) {
      pen.beginPath();
      for (const { x, y, type } of standing.filter((thing) => thing.player === player)) {
        const radius = type.role === "town_hall" ? 1.8 * TERRITORY : TERRITORY;
        pen.moveTo(x + radius, y);
        pen.arc(x, y, radius, 0, 2 * Math.PI);
      }
      pen.fillStyle = surface.colour(player.token);
      pen.fill();
    }
    pen.restore();
    if (this.#glyphs.scale !== view.scale) this.#glyphs = new Glyphs(surface, view.scale);
    for (const thing of standing) if (!thing.player) this.#glyphs.stamp(thing, view);
  }
}

/**
 * Marching squares, in cells. Whole squares in a row are joined, which keeps the path short.
 * @param {Ground} ground
 */
function outline({ left, bottom, step, across, levels }) {
  const path = new Path2D();
  for (let row = 0; row < levels.length / across - 1; row++) {
    const y = bottom + row * step;
    for (let column = 0, run = 0; column < across; column++) {
      const [x, at] = [left + column * step, row * across + column];
      const last = column === across - 1;
      const corners = [
        [x, y, levels[at]],
        [x + step, y, levels[at + 1]],
        [x + step, y + step, levels[at + across + 1]],
        [x, y + step, levels[at + across]],
      ];
      const dry = last ? 0 : corners.filter((corner) => corner[2] > SHORE).length;
      if (dry === 4) {
        run += 1;
        continue;
      }
      if (run) path.rect(x - run * step, y, run * step, step);
      run = 0;
      if (dry) addShore(path, corners);
    }
  }
  return path;
}

/**
 * @param {Path2D} path
 * @param {number[][]} corners Each is x, y and its level.
 */
function addShore(path, corners) {
  const points = corners.flatMap(([x, y, level], i) => {
    const [nextX, nextY, next] = corners[(i + 1) % 4];
    const share = (SHORE - level) / (next - level);
    const crossing = [x + (nextX - x) * share, y + (nextY - y) * share];
    return [...(level > SHORE ? [[x, y]] : []), ...(share > 0 && share < 1 ? [crossing] : [])];
  });
  points.forEach(([x, y], i) => (i ? path.lineTo(x, y) : path.moveTo(x, y)));
}

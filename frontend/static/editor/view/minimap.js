// Where the current segment's orders fell, among the buildings that stood at that moment.

import { byId, counted, setText } from "./dom.js";
import { Surface } from "./surface.js";

/** @import { Page } from "./page.js" */

/** @typedef {[x: number, y: number, size: number, side: string, begun: number, died: number]} Thing */
/** @typedef {{ size: [number, number], things: Thing[], complete: boolean }} MapData */

const MARGIN = 8;
const MOST_ORDERS = 60;

export class Minimap {
  #drawn = "";

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.surface = new Surface(byId("map", HTMLCanvasElement), () => {
      this.#drawn = "";
      this.paint();
    });
    // A map's size includes a wide border that nobody can reach, so show the part that was used.
    const { things, size, complete } = page.data.map;
    const { x, y } = page.actions.columns;
    const known = complete && things.length > 0;
    /** @type {(ordered: number[], axis: 0 | 1) => [number, number]} */
    const extent = (ordered, axis) => {
      const used = [
        ...things.map((thing) => Number(thing[axis])),
        ...ordered.filter((v) => v >= 0),
      ];
      if (!known && size[axis]) return [0, size[axis]];
      const low = used.reduce((a, b) => Math.min(a, b), 255);
      return [low - MARGIN, used.reduce((a, b) => Math.max(a, b), low) + MARGIN];
    };
    this.across = extent(x, 0);
    this.up = extent(y, 1);
    const [width, height] = [this.across, this.up].map(([low, high]) => high - low);
    this.surface.canvas.style.aspectRatio = `${width} / ${height}`;
  }

  paint() {
    const { editor, actions } = this.page;
    const [start, end] = (editor.anchor === null && editor.dispute) || editor.target;
    const state = [start, end, editor.cursor].join();
    if (!this.surface.width || state === this.#drawn) return;
    this.#drawn = state;

    const orders = [];
    for (let action = start; action < end; action++) {
      if (actions.columns.x[action] >= 0 && actions.role(action) === "order") orders.push(action);
    }
    const distance = (/** @type {number} */ action) => Math.abs(action - editor.cursor);
    const nearest = orders.toSorted((a, b) => distance(a) - distance(b)).slice(0, MOST_ORDERS);
    const pen = this.surface.begin();
    this.#drawGround(pen);
    this.#drawThings(pen, actions.columns.loop[editor.cursor]);
    this.#drawOrders(
      pen,
      nearest.sort((a, b) => a - b),
    );
    setText(byId("map-note"), orders.length ? counted(orders.length, "order") : "no orders");
  }

  get #scale() {
    const { surface, across, up } = this;
    return Math.min(surface.width / (across[1] - across[0]), surface.height / (up[1] - up[0]));
  }

  /**
   * @param {number} x
   * @param {number} y From the bottom, as the game counts.
   * @returns {[number, number]}
   */
  #point(x, y) {
    const { surface, across, up } = this;
    return [
      surface.width / 2 + (x - (across[0] + across[1]) / 2) * this.#scale,
      surface.height / 2 - (y - (up[0] + up[1]) / 2) * this.#scale,
    ];
  }

  /** @param {CanvasRenderingContext2D} pen */
  #drawGround(pen) {
    const [left, top] = this.#point(this.across[0], this.up[1]).map(Math.round);
    const [right, bottom] = this.#point(this.across[1], this.up[0]).map(Math.floor);
    [pen.fillStyle, pen.strokeStyle] = ["surface", "border"].map((c) => this.surface.colour(c));
    pen.roundRect(left + 0.5, top + 0.5, right - left - 1, bottom - top - 1, 6);
    pen.fill();
    pen.stroke();
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} loop
   */
  #drawThings(pen, loop) {
    for (const [x, y, size, side, begun, died] of this.page.data.map.things) {
      if (begun > loop || (died >= 0 && died < loop)) continue;
      const width = Math.max(2, Math.round(size * this.#scale * 0.9));
      const [left, top] = this.#point(x, y).map((middle) => Math.round(middle - width / 2));
      pen.fillStyle = pen.strokeStyle = this.surface.colour(side);
      // The enemy's are hollow, so that colour is not the only signal.
      if (side === "enemy") pen.strokeRect(left + 0.5, top + 0.5, width - 1, width - 1);
      else pen.fillRect(left, top, width, width);
    }
  }

  /**
   * Numbered dots, joined in order. The cursor's is filled.
   * @param {CanvasRenderingContext2D} pen
   * @param {number[]} orders
   */
  #drawOrders(pen, orders) {
    const { actions, editor } = this.page;
    const { x, y } = actions.columns;
    const [ink, paper] = [this.surface.colour("text"), this.surface.colour("surface")];
    pen.strokeStyle = ink;
    pen.beginPath();
    for (const action of orders) pen.lineTo(...this.#point(x[action], y[action]));
    pen.stroke();
    [pen.textAlign, pen.textBaseline, pen.lineWidth] = ["center", "middle", 1.5];
    const here = (/** @type {number} */ action) => Number(action === editor.cursor);
    for (const action of orders.toSorted((a, b) => here(a) - here(b))) {
      const [left, top] = this.#point(x[action], y[action]);
      pen.beginPath();
      pen.arc(left, top, 6.5, 0, 2 * Math.PI);
      pen.fillStyle = here(action) ? ink : paper;
      pen.fill();
      pen.stroke();
      pen.fillStyle = here(action) ? paper : ink;
      pen.fillText(String(orders.indexOf(action) + 1), left, top + 0.5);
    }
  }
}

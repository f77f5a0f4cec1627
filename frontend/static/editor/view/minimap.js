// Where the current segment's orders fell, among the buildings that stood at that moment.

import { byId, counted, setText } from "./dom.js";
import { Surface } from "./surface.js";

/** @import { Page } from "./page.js" */

/** @typedef {[x: number, y: number, size: number, side: string, begun: number, died: number]} Thing */
/** @typedef {{ extent: [across: number[], up: number[]], things: Thing[] }} MapData */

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
    const [[left, right], [bottom, top]] = page.data.map.extent;
    this.surface.canvas.style.aspectRatio = `${right - left} / ${top - bottom}`;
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
    const { pen } = this.surface;
    this.surface.clear();
    this.#drawGround(pen);
    this.#drawThings(pen, actions.columns.loop[editor.cursor]);
    this.#drawOrders(
      pen,
      nearest.sort((a, b) => a - b),
    );
    setText(byId("map-note"), orders.length ? counted(orders.length, "place") : "no places");
  }

  get #scale() {
    const { surface } = this;
    const [across, up] = this.page.data.map.extent;
    return Math.min(surface.width / (across[1] - across[0]), surface.height / (up[1] - up[0]));
  }

  /**
   * @param {number} x
   * @param {number} y From the bottom, as the game counts.
   * @returns {[number, number]}
   */
  #point(x, y) {
    const { surface } = this;
    const [across, up] = this.page.data.map.extent;
    return [
      surface.width / 2 + (x - (across[0] + across[1]) / 2) * this.#scale,
      surface.height / 2 - (y - (up[0] + up[1]) / 2) * this.#scale,
    ];
  }

  /** @param {CanvasRenderingContext2D} pen */
  #drawGround(pen) {
    const [across, up] = this.page.data.map.extent;
    const [left, top] = this.#point(across[0], up[1]).map(Math.round);
    const [right, bottom] = this.#point(across[1], up[0]).map(Math.floor);
    [pen.fillStyle, pen.strokeStyle] = ["surface", "border"].map((c) => this.surface.colour(c));
    pen.lineWidth = 1;
    pen.beginPath();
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

// The game's own map beside the list, at the cursor's time, with the current segment's orders.

import { clockText } from "../../game/clock.js";
import { byId, counted, make, setAttribute, setText } from "./dom.js";

/** @import { Overlay } from "../../game/map.js" */
/** @import { List } from "./list.js" */
/** @import { Page } from "./page.js" */

const MOST_ORDERS = 60;
// Drawing the map waits for a pause in the typing, so that it holds up no edit.
const SETTLE_MS = 40;

export class Board {
  link = byId("watch", HTMLAnchorElement);
  /** @type {number[]} The actions that are numbered on the map. */
  #orders = [];
  #shown = "";
  #cursor = -1;
  #timer = 0;

  /**
   * @param {Page} page
   * @param {List} list
   */
  constructor(page, list) {
    const { actions, editor, clock } = page;
    this.page = page;
    this.list = list;
    this.clock = clock;
    this.clock.listen((time) => {
      const { playing } = this.clock;
      setText(byId("map-time"), clockText(time));
      setText(byId("play"), playing ? "Pause" : "Play");
      // The game plays on the map alone while a range is selected.
      if (editor.anchor !== null) return;
      let action = this.#cursor;
      while (playing && action + 1 < actions.length && actions.seconds(action + 1) <= time)
        action++;
      if (action === this.#cursor || editor.cursor !== this.#cursor) return;
      editor.moveTo((this.#cursor = action));
      list.reveal(4);
      page.repaint();
    });
  }

  /** To be called once the list is on the screen: it never waits for the map. */
  async load() {
    const { page } = this;
    try {
      const [{ GameMap }, scene] = await Promise.all([
        import("../../game/map.js"),
        import("../../game/scene.js").then(({ loadScene }) => loadScene(page.data.urls.scene)),
      ]);
      new GameMap(byId("map"), scene, this.clock, { overlay: this.#drawOrders });
      const own = scene.byNumber.get(page.data.player);
      byId("map-who").className = `who ${own?.token}`;
      page.scene = scene;
      this.list.rebuild();
    } catch {
      const text = "The map could not be loaded. Reload the page to try again.";
      byId("map").replaceChildren(make("p", "muted small", text));
    }
  }

  /** Plays or pauses. A move of the cursor that is not drawn yet comes first, as it pauses. */
  toggle() {
    this.paint();
    this.clock.toggle();
  }

  paint() {
    const { editor, actions } = this.page;
    const { cursor } = editor;
    const [start, end] = (editor.anchor === null && editor.dispute) || editor.target;
    if (this.#shown === (this.#shown = [start, end, cursor].join())) return;
    const orders = [];
    for (let action = start; action < end; action++) {
      if (actions.columns.x[action] >= 0 && actions.role(action) === "order") orders.push(action);
    }
    const nearest = orders.toSorted((a, b) => Math.abs(a - cursor) - Math.abs(b - cursor));
    this.#orders = nearest.slice(0, MOST_ORDERS).sort((a, b) => a - b);
    setText(byId("map-note"), orders.length ? counted(orders.length, "target") : "");
    const time = actions.seconds(cursor);
    setAttribute(this.link, "href", `${this.link.pathname}?t=${Math.ceil(time * 100) / 100}`);

    const moved = cursor !== this.#cursor;
    this.#cursor = cursor;
    if (this.clock.playing && !moved) return;
    if (this.clock.playing) this.clock.pause();
    this.clock.time = time;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.clock.seek(this.clock.time), SETTLE_MS);
  }

  /**
   * Numbered dots, joined in order. The cursor's is filled.
   * @type {Overlay}
   */
  #drawOrders = (pen, point, surface) => {
    const { actions, editor } = this.page;
    const { x, y } = actions.columns;
    const [ink, paper] = [surface.colour("text"), surface.colour("surface")];
    [pen.strokeStyle, pen.lineWidth] = [ink, 1];
    pen.beginPath();
    for (const action of this.#orders) pen.lineTo(...point(x[action], y[action]));
    pen.stroke();
    [pen.textAlign, pen.textBaseline, pen.lineWidth] = ["center", "middle", 1.5];
    const here = (/** @type {number} */ action) => Number(action === editor.cursor);
    for (const action of this.#orders.toSorted((a, b) => here(a) - here(b))) {
      const [left, top] = point(x[action], y[action]);
      pen.beginPath();
      pen.arc(left, top, 6.5, 0, 2 * Math.PI);
      pen.fillStyle = here(action) ? ink : paper;
      pen.fill();
      pen.stroke();
      pen.fillStyle = here(action) ? paper : ink;
      pen.fillText(String(this.#orders.indexOf(action) + 1), left, top + 0.5);
    }
  };
}

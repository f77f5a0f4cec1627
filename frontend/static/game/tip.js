// Names what is under the pointer.

import { make, setText } from "../editor/view/dom.js";
import { listed } from "./groups.js";

/** @import { Surface } from "../editor/view/surface.js" */
/** @import { Death, Player, Thing, UnitType } from "./scene.js" */
/** @import { Viewport } from "./viewport.js" */

const SLACK = 3;
const MOST_NAMES = 6;

export class Tip {
  element = Object.assign(make("div", "map-tip"), { hidden: true });
  /** @type {[left: number, top: number] | null} */
  #pointer = null;
  /** @type {[Thing[], Death[], Player[]]} */
  #shown = [[], [], []];

  /**
   * @param {Surface} surface
   * @param {Viewport} view
   * @param {(type: UnitType) => number} radiusOf
   */
  constructor(surface, view, radiusOf) {
    this.surface = surface;
    this.view = view;
    this.radiusOf = radiusOf;
    for (const type of /** @type {const} */ (["pointermove", "pointerdown", "pointerleave"])) {
      surface.canvas.addEventListener(type, (event) => {
        // A finger always leaves, and its tip stays until the next touch.
        const gone = type === "pointerleave" && event.pointerType !== "touch";
        this.#pointer = gone ? null : [event.offsetX, event.offsetY];
        this.update(...this.#shown);
      });
    }
  }

  /**
   * @param {Thing[]} things
   * @param {Death[]} deaths
   * @param {Player[]} players
   */
  update(things, deaths, players) {
    this.#shown = [things, deaths, players];
    const lines = this.#pointer ? this.#lines(...this.#pointer) : [];
    if (this.element.hidden !== !lines.length) this.element.hidden = !lines.length;
    if (!this.#pointer || !lines.length) return;
    setText(this.element, lines.join("\n"));
    const [left, top] = this.#pointer;
    const across = `calc(${left}px - ${(100 * left) / this.surface.width}%)`;
    const down = top > 70 ? `calc(${top - 12}px - 100%)` : `${top + 20}px`;
    this.element.style.translate = `${across} ${down}`;
  }

  /**
   * @param {number} left
   * @param {number} top
   */
  #lines(left, top) {
    const [things, deaths, players] = this.#shown;
    const touches = (/** @type {Thing | Death} */ one) => {
      const [x, y] = "unit" in one ? [one.shownX, one.shownY] : [one.x, one.y];
      const point = this.view.point(x, y);
      return Math.hypot(point[0] - left, point[1] - top) <= this.radiusOf(one.type) + SLACK;
    };
    const [under, lost] = [things.filter(touches), deaths.filter(touches)];
    return [...players, undefined].flatMap((player) => {
      const own = under.filter((thing) => thing.player === player);
      const parts = Object.entries({
        "": own.filter((thing) => thing.progress === 1 && thing.carrier < 0),
        "unfinished ": own.filter((thing) => thing.progress < 1),
        "inside: ": own.filter((thing) => thing.carrier >= 0),
        "just lost ": lost.filter((death) => death.player === player?.number),
      }).flatMap(([state, some]) => (some.length ? [state + listed(some, MOST_NAMES)] : []));
      return parts.length ? [(player ? `${player.name}: ` : "") + parts.join("; ")] : [];
    });
  }
}

// The map at the clock's time: ground, bases, armies, deaths and cameras.

import { Captions } from "./captions.js";
import { make } from "../editor/view/dom.js";
import { iconButton } from "./elements.js";
import { Glyphs } from "./glyphs.js";
import { Backdrop } from "./ground.js";
import { caption, groupsOf, listed, spread } from "./groups.js";
import { Surface } from "../editor/view/surface.js";
import { Tip } from "./tip.js";
import { Viewport } from "./viewport.js";

/** @import { Clock } from "./clock.js" */
/** @import { Group } from "./groups.js" */
/** @import { Death, Scene, Thing } from "./scene.js" */
/**
 * @callback Overlay
 * @param {CanvasRenderingContext2D} pen
 * @param {(x: number, y: number) => [left: number, top: number]} point
 * @param {Surface} surface
 * @returns {void}
 */

const DEATH_SECONDS = 8;
const TRAIL_SECONDS = 4;
// About what a 16:9 screen shows, in cells.
const SCREEN = [26, 15];
const FIGHT_RADIUS = 13;
const CLOSE_CELLS = 60;
const NARROW = 520;
const PIXELS_FOR_A_CAPTION = 45_000;

export class GameMap {
  /** @type {Overlay | undefined} */
  overlay;
  #backdrop;
  #glyphs;
  #captions;
  #tip;

  /**
   * @param {HTMLElement} element The map fills it.
   * @param {Scene} scene
   * @param {Clock} clock
   * @param {{ overlay?: Overlay }} options
   */
  constructor(element, scene, clock, { overlay } = {}) {
    this.scene = scene;
    this.clock = clock;
    this.overlay = overlay;
    const [below, above] = [make("canvas", ""), make("canvas", "")];
    above.setAttribute("role", "img");
    above.setAttribute("aria-label", "The map, with each player’s buildings and units");
    this.surface = new Surface(above, () => this.#refit());
    this.#glyphs = new Glyphs(this.surface, 0);
    this.#captions = new Captions(this.surface);
    this.view = new Viewport(this.surface, scene.extent, () => {
      this.#backdrop.paint();
      this.paint();
    });
    this.#backdrop = new Backdrop(below, scene, clock, this.view);
    const zooms = [
      iconButton("+", "Zoom in", () => this.view.zoomBy(1.6)),
      iconButton("−", "Zoom out", () => this.view.zoomBy(1 / 1.6)),
    ];
    this.#tip = new Tip(this.surface, this.view, (type) => this.#glyphs.radius(type));
    element.classList.add("game-map");
    element.replaceChildren(below, above, make("div", "map-zoom", ...zooms), this.#tip.element);
    clock.listen(() => this.paint());
  }

  /**
   * Show so many cells around a place; without a place, the whole map.
   * @param {number} [x]
   * @param {number} [y]
   * @param {number} [cells]
   */
  look(x, y, cells) {
    this.view.look(x, y, cells);
  }

  /** The fight of this moment, if there is one. */
  get fight() {
    const { time } = this.clock;
    return this.scene.fights.findLast(({ start, end }) => start - 3 <= time && time <= end + 2);
  }

  /** Zoom in on the fight of this moment, or else on the group that matters most; or out again. */
  zoomToAction() {
    const action = this.fight ?? groupsOf(this.scene.things(this.clock.time))[0];
    this.look(action?.x, action?.y, this.view.zoom > 1 ? Infinity : CLOSE_CELLS);
  }

  #refit() {
    this.#glyphs = new Glyphs(this.surface, 0);
    this.#captions = new Captions(this.surface);
    this.view.set();
  }

  paint() {
    const { surface, view } = this;
    if (!surface.width) return;
    if (this.#glyphs.scale !== view.scale) this.#glyphs = new Glyphs(surface, view.scale);
    const things = this.scene.things(this.clock.time);
    const groups = groupsOf(things);
    surface.clear();
    this.#drawCameras();
    this.#drawTrails(groups);
    spread(groups);
    for (const thing of things) {
      if (thing.player && !thing.aboard) this.#glyphs.stamp(thing, view);
    }
    const deaths = this.scene.deathsBetween(this.clock.time - DEATH_SECONDS, this.clock.time);
    this.#drawDeaths(deaths);
    this.#drawCaptions(groups);
    surface.pen.save();
    this.overlay?.(surface.pen, view.point, surface);
    surface.pen.restore();
    this.#tip.update(things, deaths, this.scene.players);
  }

  /** The four corners of each player's screen. */
  #drawCameras() {
    const { pen } = this.surface;
    const [across, up] = SCREEN.map((cells) => (cells * this.view.scale) / 2);
    pen.lineWidth = 1.5;
    for (const player of this.scene.players) {
      const camera = this.scene.camera(player.number, this.clock.time);
      if (!camera) continue;
      const [left, top] = this.view.point(camera.x, camera.y);
      pen.beginPath();
      for (const x of [-across, across]) {
        for (const y of [-up, up]) {
          pen.moveTo(left + 0.72 * x, top + y);
          pen.lineTo(left + x, top + y);
          pen.lineTo(left + x, top + 0.55 * y);
        }
      }
      pen.strokeStyle = this.surface.colour(player.token);
      pen.stroke();
    }
  }

  /**
   * Where each group has just come from, so that a still picture shows who is going where.
   * @param {Group[]} groups
   */
  #drawTrails(groups) {
    const { pen } = this.surface;
    pen.save();
    [pen.globalAlpha, pen.lineCap, pen.lineJoin] = [0.22, "round", "round"];
    for (const { things, player } of groups) {
      const few = things.filter((_, i) => i % Math.ceil(things.length / 6) === 0);
      pen.beginPath();
      for (const { unit, x, y } of few) {
        pen.moveTo(...this.view.point(x, y));
        for (let ago = 1; ago <= TRAIL_SECONDS; ago++) {
          const then = this.scene.place(unit, this.clock.time - ago);
          pen.lineTo(...this.view.point(then.x, then.y));
        }
      }
      [pen.strokeStyle, pen.lineWidth] = [this.surface.colour(player.token), 2.5];
      pen.stroke();
    }
    pen.restore();
  }

  /**
   * A cross for each loss, which fades, and a ring around a fight.
   * @param {Death[]} deaths
   */
  #drawDeaths(deaths) {
    const { surface, view, fight } = this;
    const [{ pen }, { time }] = [surface, this.clock];
    const arm = 1.5 * Math.sqrt(view.scale);
    pen.save();
    for (const death of deaths) {
      const [left, top] = view.point(death.x, death.y);
      pen.globalAlpha = 1 - 0.85 * ((time - death.time) / DEATH_SECONDS);
      pen.beginPath();
      for (const slope of [-1, 1]) {
        pen.moveTo(left - arm, top - slope * arm);
        pen.lineTo(left + arm, top + slope * arm);
      }
      [pen.strokeStyle, pen.lineWidth] = [surface.colour("map-ground"), 3.5];
      pen.stroke();
      const token = this.scene.byNumber.get(death.player)?.token ?? "muted";
      [pen.strokeStyle, pen.lineWidth] = [surface.colour(token), 1.75];
      pen.stroke();
    }
    if (fight) {
      [pen.strokeStyle, pen.lineWidth, pen.globalAlpha] = [surface.colour("text"), 1, 0.5];
      pen.setLineDash([3, 4]);
      pen.beginPath();
      pen.arc(...view.point(fight.x, fight.y), FIGHT_RADIUS * view.scale, 0, 2 * Math.PI);
      pen.stroke();
    }
    pen.restore();
  }

  /**
   * Names the groups that matter most, and what each player has just lost: in a fight, all of it.
   * @param {Group[]} groups
   */
  #drawCaptions(groups) {
    const { surface, view, scene, fight } = this;
    const room = 1 + Math.ceil((surface.width * surface.height) / PIXELS_FOR_A_CAPTION);
    const names = surface.width < NARROW ? 2 : 3;
    const inView = (/** @type {Group} */ { x, y }) => {
      const [left, top] = view.point(x, y);
      return left > 0 && top > 0 && left < surface.width && top < surface.height;
    };
    // A lone Queen at home is no news.
    const told = groups.filter((one) => (one.away || one.value > 350) && inView(one));
    const captions = told.slice(0, room).map(({ things, player, x, y, radius }) => {
      const cells = Math.min(Math.max(radius, 0.6 * Math.sqrt(things.length)), 7);
      return { lines: caption(things, names), player, x, y, reach: cells * view.scale + 6 };
    });
    this.#captions.clear();
    const since = Math.min(this.clock.time - DEATH_SECONDS, (fight?.start ?? Infinity) - 0.06);
    const lost = scene.deathsBetween(since, this.clock.time);
    for (const { number, name, token } of scene.players) {
      const own = lost.filter((death) => death.player === number);
      if (own.length) this.#captions.list(`✕ ${name} lost ${listed(own, names)}`, `${token}-text`);
    }
    for (const { x, y, reach } of captions) this.#captions.avoid(...view.point(x, y), 0.7 * reach);
    for (const { lines, player, x, y, reach } of captions) {
      this.#captions.write(lines, `${player.token}-text`, ...view.point(x, y), reach);
    }
  }
}

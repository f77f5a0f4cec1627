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
/** @import { Death, Fight, Scene, Thing, UnitType } from "./scene.js" */
/**
 * @callback Overlay
 * @param {CanvasRenderingContext2D} pen
 * @param {(x: number, y: number) => [left: number, top: number]} point
 * @param {Surface} surface
 * @returns {void}
 */

const DEATH_SECONDS = 8;
const TRAIL_SECONDS = 4;
const LINGER_SECONDS = 12;
// About what a 16:9 screen shows, in cells.
const SCREEN = [26, 15];
const [SMALLEST_RING, LARGEST_RING] = [9, 18];
// A closer look shows so many cells at least and at most, and has this many pixels to a cell.
const [FEWEST_CELLS, MOST_CELLS, READABLE_SCALE] = [40, 56, 8];
const NARROW = 520;
const PIXELS_FOR_A_CAPTION = 45_000;

export class GameMap {
  /** @type {Overlay | undefined} */
  overlay;
  /** @type {{ start: number, end: number, x: number, y: number } | undefined} */
  #chosen;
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
      iconButton("+", "Zoom in", () => this.#zoomBy(1.6)),
      iconButton("−", "Zoom out", () => this.#zoomBy(1 / 1.6)),
    ];
    this.#tip = new Tip(this.surface, this.view, (type) => this.#glyphs.radius(type));
    element.classList.add("game-map");
    element.replaceChildren(below, above, make("div", "map-zoom", ...zooms), this.#tip.element);
    clock.listen((time) => {
      const chosen = this.#chosen;
      if (chosen && (time < chosen.start - LINGER_SECONDS || time > chosen.end + LINGER_SECONDS)) {
        this.#chosen = undefined;
        if (!this.view.byHand) return this.look();
      }
      this.paint();
    });
  }

  /**
   * Show so many cells around a place; without a place, the whole map.
   * @param {number} [x]
   * @param {number} [y]
   * @param {number} [cells]
   */
  look(x, y, cells) {
    this.#chosen = undefined;
    this.view.look(x, y, cells);
  }

  /**
   * Zoom to a fight or moment, and out again once the clock has left it.
   * @param {{ start: number, end: number, x: number, y: number, radius?: number }} event
   */
  choose(event) {
    this.#lookClosely(event);
    this.#chosen = event;
  }

  /** @param {{ x: number, y: number, radius?: number }} place */
  #lookClosely({ x, y, radius = 0 }) {
    const readable = Math.min(this.surface.width, this.surface.height) / READABLE_SCALE;
    this.look(x, y, Math.min(Math.max(FEWEST_CELLS, 2 * radius + 8), MOST_CELLS, readable));
  }

  /** The fights of this moment: the one nearest to a chosen place first, or else the newest. */
  get fights() {
    const [{ time }, chosen] = [this.clock, this.#chosen];
    const going = this.scene.fights.filter((one) => one.start - 3 <= time && time <= one.end + 2);
    const far = (/** @type {Fight} */ { x, y, start }) =>
      chosen ? Math.hypot(x - chosen.x, y - chosen.y) : -start;
    return going.sort((a, b) => far(a) - far(b));
  }

  /** What is in view and matters most: a fight, else an army, else a base. */
  get #action() {
    const things = this.scene.things(this.clock.time);
    const halls = things.filter((thing) => thing.type.role === "town_hall");
    return [...this.fights, ...groupsOf(things), ...halls].find((one) => this.view.shows(one));
  }

  /** Zoom in on the action, or out again. */
  zoomToAction() {
    const action = this.#action;
    if (action && this.view.zoom === 1) this.#lookClosely(action);
    else this.look();
  }

  /**
   * Zoom by a factor: towards the action, unless the pointer has chosen a place.
   * @param {number} factor
   */
  #zoomBy(factor) {
    const { view } = this;
    const { x, y } = (factor > 1 && !view.byHand && !this.#chosen && this.#action) || view;
    this.#chosen = undefined;
    view.set(x, y, view.zoom * factor);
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
    this.#spread(groups);
    const deaths = this.scene.deathsBetween(this.clock.time - DEATH_SECONDS, this.clock.time);
    const shown = things.filter((thing) => thing.player && thing.carrier < 0);
    const stamp = (/** @type {boolean} */ building) => {
      for (const thing of shown)
        if (thing.type.building === building) this.#glyphs.stamp(thing, view);
    };
    stamp(true);
    // Close up, a cross would hide the letters of the living.
    if (this.#glyphs.close) this.#drawDeaths(deaths);
    stamp(false);
    if (!this.#glyphs.close) this.#drawDeaths(deaths);
    this.#drawCaptions(groups, shown, deaths);
    surface.pen.save();
    this.overlay?.(surface.pen, view.point, surface);
    surface.pen.restore();
    this.#tip.update(things, deaths, this.scene.players);
  }

  /**
   * Move overlapping units apart: from afar within each group, and close up all that are in view.
   * @param {Group[]} groups
   */
  #spread(groups) {
    const { view } = this;
    const crowds = groups.map(({ things }) => things).filter(([first]) => !first.type.building);
    if (this.#glyphs.close) {
      const seen = crowds.flat().filter((thing) => view.shows(thing, 60));
      const room = (/** @type {UnitType} */ type) => (this.#glyphs.radius(type) + 1.5) / view.scale;
      spread(seen, room, true);
    } else for (const crowd of crowds) spread(crowd, (type) => 0.35 + type.size / 2, false);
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
    [pen.globalAlpha, pen.lineCap, pen.lineJoin] = [
      this.#glyphs.close ? 0.12 : 0.22,
      "round",
      "round",
    ];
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
    const { surface, view } = this;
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
    for (const fight of this.fights) {
      [pen.strokeStyle, pen.lineWidth, pen.globalAlpha] = [surface.colour("text"), 1, 0.5];
      pen.setLineDash([3, 4]);
      pen.beginPath();
      const radius = Math.min(Math.max(fight.radius, SMALLEST_RING), LARGEST_RING) * view.scale;
      pen.arc(...view.point(fight.x, fight.y), radius, 0, 2 * Math.PI);
      pen.stroke();
    }
    pen.restore();
  }

  /**
   * Names the groups that matter most, and what each player has just lost: in a fight, all of it.
   * @param {Group[]} groups
   * @param {Thing[]} shown
   * @param {Death[]} deaths
   */
  #drawCaptions(groups, shown, deaths) {
    const { surface, view, scene } = this;
    const [captions, [fight], { time }] = [this.#captions, this.fights, this.clock];
    const inFight = (/** @type {{ x: number, y: number }} */ { x, y }) =>
      Boolean(fight) && Math.hypot(x - fight.x, y - fight.y) <= fight.radius + 1;
    captions.clear();
    for (const thing of shown) {
      if (thing.type.building && !inFight(thing)) continue;
      captions.avoid(...view.point(thing.shownX, thing.shownY), this.#glyphs.radius(thing.type));
    }
    for (const { x, y } of deaths) captions.avoid(...view.point(x, y), 4);
    if (fight) captions.avoid(...view.point(fight.x, fight.y), 0.7 * SMALLEST_RING * view.scale);

    const names = surface.width < NARROW ? 2 : 3;
    const lost = fight ? scene.deathsBetween(fight.start - 0.06, time).filter(inFight) : deaths;
    captions.list(
      scene.players.flatMap(({ number, name, token }) => {
        const own = lost.filter((death) => death.player === number);
        return own.length ? [[`✕ ${name} lost ${listed(own, names)}`, `${token}-text`]] : [];
      }),
    );
    // A lone Queen at home is no news.
    const told = groups.filter((one) => (one.away || one.value > 350) && view.shows(one));
    const room = 1 + Math.ceil((surface.width * surface.height) / PIXELS_FOR_A_CAPTION);
    for (const group of told.slice(0, room)) {
      const cells = Math.min(Math.max(group.radius, 0.6 * Math.sqrt(group.things.length)), 7);
      const [left, top] = view.point(group.x, group.y);
      const token = `${group.player.token}-text`;
      captions.write(caption(group, names), token, left, top, cells * view.scale + 6);
    }
  }
}

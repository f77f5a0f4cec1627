// Play, pause, speed, stepping and scrubbing, by mouse and by keys.

import { SPEEDS, clockText } from "./clock.js";
import { make, setText } from "../editor/view/dom.js";
import { drawn, iconButton } from "./elements.js";

/** @import { Clock } from "./clock.js" */
/** @import { Scene } from "./scene.js" */

const STEP_SECONDS = 5;
const ICONS = {
  play: "M4 2l10 6-10 6z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
  back: "M8 3v10L1 8zM15 3v10L8 8z",
  on: "M8 3v10l7-5zM1 3v10l7-5z",
  previous: "M2 3h2v10H2zM14 3v10L5 8z",
  next: "M12 3h2v10h-2zM2 3v10l9-5z",
};

/** @param {keyof ICONS} name */
const icon = (name) =>
  drawn("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, drawn("path", { d: ICONS[name] }));

export class Transport {
  /**
   * @param {HTMLElement} element
   * @param {Clock} clock
   * @param {Scene} scene
   * @param {{ time: number, go: () => void }[]} marks Where the jump buttons go.
   */
  constructor(element, clock, { fights }, marks) {
    this.clock = clock;
    this.marks = marks.toSorted((a, b) => a.time - b.time);
    const [playIcon, pauseIcon] = [icon("play"), icon("pause")];
    const play = iconButton(playIcon, "Play (Space)", () => clock.toggle());
    play.className = "primary";
    const speed = make("select", "", ...SPEEDS.map((n) => new Option(`${n}×`, `${n}`)));
    Object.assign(speed, { ariaLabel: "Speed", title: "Speed (− and +)" });
    speed.addEventListener("change", () => clock.setSpeed(Number(speed.value)));
    const now = make("strong", "");
    this.controls = make(
      "div",
      "transport-controls",
      iconButton(icon("previous"), "Previous fight or moment ([)", () => this.jump(-1)),
      iconButton(icon("back"), "Back 5 seconds (←)", () => this.step(-STEP_SECONDS)),
      play,
      iconButton(icon("on"), "Forward 5 seconds (→)", () => this.step(STEP_SECONDS)),
      iconButton(icon("next"), "Next fight or moment (])", () => this.jump(1)),
      speed,
      make("span", "transport-time", now, ` / ${clockText(clock.seconds)}`),
    );
    const height = axisHeight(clock);
    const bands = fights.map(({ start, end }) =>
      drawn("rect", { class: "fight", x: start, width: Math.max(end - start, 2), height }),
    );
    /** A page may draw in it: see `timeAxis`. */
    this.backdrop = timeAxis(clock, ...bands);
    this.scrubber = make("div", "scrubber on-axis", this.backdrop);
    Object.assign(this.scrubber, { role: "slider", tabIndex: 0, ariaLabel: "Game time" });
    Object.assign(this.scrubber, { ariaValueMin: 0, ariaValueMax: Math.floor(clock.seconds) });
    this.scrubber.addEventListener("keydown", (event) => this.key(event));
    scrubbable(this.scrubber, clock);
    element.classList.add("transport");
    element.replaceChildren(this.controls, this.scrubber, ticks(clock.seconds));

    clock.listen((time) => {
      if (now.textContent !== clockText(time)) {
        setText(now, clockText(time));
        this.scrubber.ariaValueNow = `${Math.floor(time)}`;
        this.scrubber.ariaValueText = clockText(time);
      }
      if (speed.value !== `${clock.speed}`) speed.value = `${clock.speed}`;
      const face = clock.playing ? pauseIcon : playIcon;
      if (play.firstChild === face) return;
      play.replaceChildren(face);
      play.title = play.ariaLabel = `${clock.playing ? "Pause" : "Play"} (Space)`;
    });
  }

  /** @param {number} seconds */
  step(seconds) {
    this.clock.seek(this.clock.time + seconds);
  }

  /** @param {1 | -1} direction */
  jump(direction) {
    const { time, playing, speed } = this.clock;
    // While it plays, the mark that was just left is passed over.
    const slack = playing ? speed : 0.05;
    const mark =
      direction > 0
        ? this.marks.find((one) => one.time > time + 0.05)
        : this.marks.findLast((one) => one.time < time - slack);
    mark?.go();
  }

  /**
   * Obeys a key, if it is one of ours.
   * @param {KeyboardEvent} event
   */
  key(event) {
    const { clock } = this;
    const step = event.shiftKey ? 1 : STEP_SECONDS;
    const shift = (/** @type {number} */ by) =>
      clock.setSpeed(SPEEDS[SPEEDS.indexOf(clock.speed) + by] ?? clock.speed);
    /** @type {Record<string, (() => void) | undefined>} */
    const commands = {
      " ": () => clock.toggle(),
      ArrowLeft: () => this.step(-step),
      ArrowRight: () => this.step(step),
      Home: () => clock.seek(0),
      End: () => clock.seek(clock.seconds),
      "[": () => this.jump(-1),
      "]": () => this.jump(1),
      "-": () => shift(-1),
      "+": () => shift(1),
      "=": () => shift(1),
    };
    // Many keyboards type the brackets with AltGr or Option.
    const bracket = "[]".includes(event.key) && !event.metaKey;
    const modified = (event.ctrlKey || event.metaKey || event.altKey) && !bracket;
    const command = commands[event.key];
    if (!command || modified || event.defaultPrevented) return false;
    event.preventDefault();
    command();
    return true;
  }
}

/**
 * A time axis's height in its own units, which keeps them roughly square on the screen.
 * Chromium blurs a layer that is stretched over five times as much one way as the other.
 * @param {Clock} clock
 */
export const axisHeight = (clock) => clock.seconds / 10;

/**
 * A drawing that stretches over its parent: seconds across, and `axisHeight` downwards.
 * @param {Clock} clock
 * @param {Node[]} shapes
 */
export function timeAxis(clock, ...shapes) {
  const box = { viewBox: `0 0 ${clock.seconds} ${axisHeight(clock)}`, preserveAspectRatio: "none" };
  return drawn("svg", { ...box, "aria-hidden": "true" }, ...shapes);
}

/**
 * Gives an element whose width is the whole game a needle, which the pointer can drag.
 * @param {HTMLElement} element
 * @param {Clock} clock
 */
export function scrubbable(element, clock) {
  const needle = element.appendChild(make("div", "time-needle"));
  const seek = (/** @type {PointerEvent} */ event) => {
    const { left, width } = element.getBoundingClientRect();
    clock.seek(((event.clientX - left) / width) * clock.seconds);
  };
  element.classList.add("scrubbable");
  element.addEventListener("pointerdown", (event) => {
    if (event.button || /** @type {Element} */ (event.target).closest("a, button, [data-time]"))
      return;
    element.setPointerCapture(event.pointerId);
    seek(event);
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId)) seek(event);
  });
  clock.listen((time) => (needle.style.translate = `${(100 * time) / (clock.seconds || 1)}%`));
}

/** @param {number} seconds */
function ticks(seconds) {
  const minutes = [1, 2, 5, 10, 20].find((m) => seconds <= 60 * m * 12) ?? Math.ceil(seconds / 720);
  const row = make("div", "time-ticks");
  row.ariaHidden = "true";
  for (let time = 60 * minutes; time < seconds * 0.94; time += 60 * minutes) {
    row.appendChild(make("span", "", clockText(time))).style.left = `${(100 * time) / seconds}%`;
  }
  return row;
}

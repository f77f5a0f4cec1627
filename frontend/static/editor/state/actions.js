// The action list as the page gets it, in columns, and ways to find a place in it.

import { HALF_A_LOOP, parseTime } from "../../game/clock.js";
import { bisect } from "./segments.js";

/**
 * Columns with a value for each action, but for the three tables that they index.
 * @typedef {object} Columns
 * @property {number} loops_per_second
 * @property {number[]} loop
 * @property {number[]} text Index into `texts`.
 * @property {number[]} selection Index into `selections`.
 * @property {number[]} likeness Equal for actions that differ only in numbers and places.
 * @property {number[]} role Index into `roles`.
 * @property {number[]} raw How many raw actions stand behind it.
 * @property {number[]} x Negative without a position.
 * @property {number[]} y
 * @property {string[]} texts
 * @property {string[]} selections
 * @property {("select" | "hotkey" | "order")[]} roles
 */

export class Actions {
  /** @param {Columns} columns */
  constructor(columns) {
    this.columns = columns;
    this.length = columns.loop.length;
  }

  /** @param {number} action */
  seconds(action) {
    return this.columns.loop[action] / this.columns.loops_per_second;
  }

  /** @param {number} action */
  text(action) {
    return this.columns.texts[this.columns.text[action]];
  }

  /** @param {number} action */
  role(action) {
    return this.columns.roles[this.columns.role[action]];
  }

  /**
   * What an order was given to. Empty for selects and hotkeys, whose text says it.
   * @param {number} action
   */
  selected(action) {
    if (this.role(action) !== "order") return "";
    return this.columns.selections[this.columns.selection[action]];
  }

  /**
   * The first action that is shown at or after a time, or else the last.
   * @param {number} seconds
   */
  at(seconds) {
    return bisect(this.length - 1, (action) => this.seconds(action) + HALF_A_LOOP >= seconds);
  }

  /**
   * The action that "4:30", "1:02:03" or "#120" names.
   * @param {string} query
   */
  place(query) {
    if (/^#\d+$/.test(query)) return Math.min(Number(query.slice(1)), this.length - 1);
    // "4:" and "4:3" are on their way to being a time.
    const whole = query.replace(/:(\d?)$/, (_, digit) => `:${digit.padEnd(2, "0")}`);
    const seconds = query.includes(":") ? parseTime(whole) : null;
    return seconds === null ? undefined : this.at(seconds);
  }
}

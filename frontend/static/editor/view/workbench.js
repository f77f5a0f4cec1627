// What every annotating page is: working copies, views of them, and a way to ask for a repaint.

import { Stopwatch } from "../state/stopwatch.js";

/** @import { Range } from "../state/segments.js" */
/** @import { Submission, WorkingCopy } from "./copy.js" */

/**
 * What the submit dialog says. With `unfinished`, it only offers to go to what is left.
 * @typedef {{ unfinished: string, counts: Record<string, number>, warning: string }} Summary
 */

/**
 * What a kind of page adds, for the parts that all kinds share.
 * @typedef {object} Kind
 * @property {"list" | "game"} noun
 * @property {WorkingCopy[]} copies
 * @property {WorkingCopy} copy The one that a new label is for.
 * @property {number} cursor
 * @property {(copy: WorkingCopy) => Range[]} seen
 * @property {(copy: WorkingCopy, range: Range) => string} placeOf
 * @property {(copy: WorkingCopy, range: Range) => string} extentOf
 * @property {() => Summary} summary
 * @property {(label: number) => unknown} apply Put a label on what is selected.
 * @property {(copy: WorkingCopy, earlier: Submission, name: string) => void} compare
 * @property {() => void} focus
 */
/** @typedef {Workbench & Kind} AnyPage */

export class Workbench {
  /** One line on what just happened. */
  message = "";
  /** @type {{ paint: () => void }[]} */
  views = [];
  stopwatch = new Stopwatch(0);
  #frame = 0;

  /**
   * @param {{ user: number, me: string, adjudicating: boolean }} visit
   * @param {import("../../game/clock.js").Clock} clock
   */
  constructor({ user, me, adjudicating }, clock) {
    this.clock = clock;
    this.user = user;
    /** The URL that says who is logged in. */
    this.me = me;
    this.adjudicating = adjudicating;
  }

  /** @param {string} message */
  say(message) {
    this.message = message;
    this.repaint();
  }

  /**
   * Open a dialog and pause the game, as a dialog acts on the place where it was opened.
   * @param {HTMLDialogElement} dialog
   */
  openDialog(dialog) {
    this.clock.pause();
    dialog.showModal();
  }

  /** Paint once before the next frame, however often this is called. */
  repaint() {
    this.#frame ||= requestAnimationFrame(() => this.paint());
  }

  paint() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    for (const view of this.views) view.paint();
  }
}

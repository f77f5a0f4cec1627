// What the parts of the action editor share: the list, the draft, and what is being compared.

import { Clock, clockText } from "../../game/clock.js";
import { Actions } from "../state/actions.js";
import { Editor } from "../state/editor.js";
import { FREE_LETTERS } from "../state/keys.js";
import { Review } from "../state/review.js";
import { blockAt } from "../state/segments.js";
import { WorkingCopy } from "./copy.js";
import { counted } from "./dom.js";
import { Workbench } from "./workbench.js";

/** @import { Columns } from "../state/actions.js" */
/** @import { Range } from "../state/segments.js" */
/** @import { CopyData, Side, Submission } from "./copy.js" */

/**
 * @typedef {object} ListData
 * @property {ConstructorParameters<typeof Workbench>[0]} visit
 * @property {Columns} actions
 * @property {number} player
 * @property {number} seconds The game's length.
 * @property {number | null} at
 * @property {{ raw: string, scene: string }} urls
 */

export class Page extends Workbench {
  noun = /** @type {const} */ ("list");
  /** @type {number[]} The actions that the search found, or where a comparison differs. */
  matches = [];
  query = "";
  /** @type {import("../../game/scene.js").Scene | null} Comes after the list is on the screen. */
  scene = null;

  /** @param {CopyData & ListData} data */
  constructor(data) {
    const actions = new Actions(data.actions);
    super(data.visit, new Clock(Math.max(data.seconds, actions.seconds(actions.length - 1))));
    this.clock.speed = 1;
    this.data = data;
    /** @type {WorkingCopy} */
    this.copy = new WorkingCopy(this, data);
    this.copies = [this.copy];
    this.draft = this.copy.draft;
    this.actions = actions;
    /** @type {Range[]} */
    const disputes = data.disputes.map(({ start, end }) => [start, end]);
    this.editor = new Editor(actions, this.draft, disputes);
    this.review = new Review(this.editor, this.copy.seenBefore);
  }

  get labels() {
    return this.copy.labels;
  }

  get sides() {
    return this.copy.sides;
  }

  get cursor() {
    return this.editor.cursor;
  }

  /** The key that picks each side: letters that no command or label has. */
  get sideKeys() {
    const free = FREE_LETTERS.filter((letter) => !this.labels.withKey(letter));
    return free.slice(0, this.sides.length);
  }

  focus() {
    document.getElementById("list")?.focus();
  }

  seen() {
    return this.review.seenRanges();
  }

  /** @type {(copy: WorkingCopy, range: Range) => string} */
  placeOf(_, [start]) {
    return clockText(this.actions.seconds(start));
  }

  /** @type {(copy: WorkingCopy, range: Range) => string} */
  extentOf(_, [start, end]) {
    return end - start > 1 ? `#${start}–${end - 1}` : `#${start}`;
  }

  /** @param {number} label */
  apply(label) {
    this.editor.label(label);
  }

  /** @returns {import("./workbench.js").Summary} */
  summary() {
    const { segments, confirmed, unseen, unlabelled } = this.review.counts();
    const open = this.review.openDisputes().length;
    const gaps = unlabelled ? `${counted(unlabelled, "action")} to label` : "";
    const unfinished = open ? `${counted(open, "dispute")} to settle` : gaps;
    if (this.adjudicating) {
      const counts = { Segments: segments, "Disputes settled": this.editor.disputes.length };
      return { unfinished, counts, warning: "" };
    }
    const asIs = segments - confirmed - unseen;
    const warning = `You never looked at ${counted(unseen, "segment")}. Submitting makes the pre-labels there your own.`;
    const counts = { Confirmed: confirmed, "Seen, left as is": asIs, "Never looked at": unseen };
    return { unfinished, counts, warning: unseen ? warning : "" };
  }

  /** @type {(copy: WorkingCopy, earlier: Submission, name: string) => void} */
  compare(copy, { segments, comments }, name) {
    this.stopComparing();
    copy.sides.push({ name, segments, comments, earlier: true });
    const differing = segments.filter((segment) => !copy.holds(this.draft.segments, segment));
    [this.query, this.matches] = ["", differing.map(({ start }) => start)];
    this.say(`Comparing with ${name}. The arrows here, or "." and ",", go to each difference.`);
  }

  /** Put away the earlier submission that stands beside the draft, and its differences. */
  stopComparing() {
    this.copy.sides = this.sides.filter(({ earlier }) => !earlier);
    if (!this.query) this.matches = [];
  }

  /**
   * Take a side's segments for the selection, else for the dispute, else for its segment here.
   * @param {Side} side
   */
  pick(side) {
    const { editor } = this;
    const dispute = side.earlier ? undefined : editor.dispute;
    const here = dispute ?? blockAt(side.segments, editor.cursor, editor.length);
    editor.take(editor.anchor === null ? here : editor.target, side.segments);
    editor.anchor = null;
  }
}

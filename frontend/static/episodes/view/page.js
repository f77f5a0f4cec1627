// What the parts of the episode annotator share: the game's working copies, and its clock.

import { FREE_LETTERS } from "../../editor/state/keys.js";
import { WorkingCopy } from "../../editor/view/copy.js";
import { counted } from "../../editor/view/dom.js";
import { Workbench } from "../../editor/view/workbench.js";
import { clockText } from "../../game/clock.js";
import { Review } from "../state/review.js";
import { lined, loopAt, timed } from "../state/episodes.js";
import { Editor, tagOf } from "../state/editor.js";

/** @import { Range } from "../../editor/state/segments.js" */
/** @import { CopyData, Layout, Submission } from "../../editor/view/copy.js" */
/** @import { Summary } from "../../editor/view/workbench.js" */
/** @import { Clock } from "../../game/clock.js" */
/** @import { Player } from "../../game/scene.js" */

/** @typedef {import("../state/editor.js").Place<PlayerCopy>} Place */
/** @typedef {CopyData & { player: number, length: number }} PlayerCopyData */
/**
 * @typedef {object} GameData
 * @property {ConstructorParameters<typeof Workbench>[0]} visit
 * @property {PlayerCopyData[]} copies By player, with episodes before tags.
 * @property {number} player The one that the address names.
 */

// Seconds that are played before an episode's start, and after its end.
const [LEAD_IN, RUN_OUT] = [3, 2];

/** @type {Layout["write"]} */
const whole = ({ patch, result }) => ({
  segments: timed(result.segments),
  comments: patch.comments,
  dismissed: patch.dismissed,
});

export class PlayerCopy extends WorkingCopy {
  /**
   * @param {Page} page
   * @param {PlayerCopyData} data
   */
  constructor(page, data) {
    const tag = data.layer.kind === "tag";
    super(page, data, { read: tag ? (segments) => segments : lined, write: whole });
    this.tag = tag;
    this.player = data.player;
    this.length = data.length;
    this.disputes = data.disputes;
  }
}

export class Page extends Workbench {
  noun = /** @type {const} */ ("game");
  /** Whether the next label's key relabels the selected episode. */
  relabelling = false;
  /** The time at which playback is to pause. */
  #until = Infinity;

  /**
   * @param {GameData} data
   * @param {Clock} clock
   * @param {{ rate: number, byNumber: Map<number, Player> }} scene
   */
  constructor(data, clock, { rate, byNumber }) {
    super(data.visit, clock);
    this.rate = rate;
    this.players = byNumber;
    /** @type {PlayerCopy[]} */
    this.copies = data.copies.map((copy) => new PlayerCopy(this, copy));
    this.editor = new Editor(this.copies, rate);
    if (this.editor.players.includes(data.player)) this.editor.player = data.player;
    this.review = new Review(this.editor, this.adjudicating);
    clock.listen((time) => {
      // Someone who has paused, jumped on or begun a mark has taken over.
      if (!clock.playing || time > this.#until + clock.speed || this.editor.begun.length) {
        this.#until = Infinity;
      } else if (time >= this.#until) {
        clock.pause();
        clock.seek(this.#until);
      }
    });
  }

  /** The working copies of the current player. */
  get playerCopies() {
    return this.copies.filter(({ player }) => player === this.editor.player);
  }

  get copy() {
    return this.editor.place?.copy ?? this.playerCopies[0];
  }

  /** The clock's time, in loops. */
  get cursor() {
    return Math.round(this.clock.time * this.rate);
  }

  /** The key that picks each of the selected layer's sides: letters that nothing else has. */
  get sideKeys() {
    const free = FREE_LETTERS.filter((letter) => !this.labelFor(letter));
    return free.slice(0, this.copy.sides.length);
  }

  /**
   * Where two layers use one key, the selected layer has it, and else the first.
   * @param {string} key
   */
  labelFor(key) {
    for (const copy of [this.copy, ...this.playerCopies]) {
      const label = copy.labels.withKey(key);
      if (label) return { copy, label: label.id };
    }
    return undefined;
  }

  /**
   * What a label's key or button does: pick a tag, relabel, or mark a start or an end.
   * @param {number} label
   */
  apply(label, copy = this.copy) {
    const { editor } = this;
    const asked = editor.place?.copy === copy;
    editor.player = copy.player;
    if (copy.tag) {
      const selected = editor.place;
      editor.add({ ...tagOf(copy), label });
      if (asked) this.goOn();
      else editor.select(selected?.copy.player === copy.player ? selected : null);
    } else if (this.relabelling && asked) editor.reshape({ label });
    else {
      editor.select(null);
      editor.mark(copy, label, this.cursor);
      if (editor.place) return;
      const { name, key } = copy.labels.get(label);
      this.say(
        `${name} begun. ${key ? `Press ${key.toUpperCase()}` : "Click it"} again to end it.`,
      );
    }
  }

  /** Play the next place that is open. */
  goOn() {
    if (this.review.advance(this.cursor) && this.play()) return;
    this.clock.pause();
    const finish = this.adjudicating ? "save" : "submit";
    this.say(`Nothing is left open. Look for what was missed, then ${finish}.`);
  }

  /**
   * @param {Place[]} places
   * @param {1 | -1} step
   */
  visit(places, step) {
    return Boolean(this.review.step(places, step, this.cursor)) && this.play();
  }

  /** Play the selected stretch, and pause after it. */
  play() {
    const { clock, rate } = this;
    const { place } = this.editor;
    if (place?.copy.tag) clock.pause();
    else if (place) {
      clock.seek(place.start / rate - LEAD_IN);
      clock.play();
      this.#until = place.end / rate + RUN_OUT;
    }
    return Boolean(place);
  }

  focus() {
    document.getElementById("tracks")?.focus({ preventScroll: true });
  }

  seen() {
    return [];
  }

  /** @param {{ start: number, end: number }} span */
  times({ start, end }) {
    return [start, end].map((loop) => clockText(loopAt(loop) / this.rate)).join("–");
  }

  /** @type {(copy: WorkingCopy, range: Range) => string} */
  placeOf({ data }, [start]) {
    const time = clockText(loopAt(start) / this.rate);
    return data.layer.kind === "tag" ? data.title : `${data.title}, ${time}`;
  }

  /** @type {(copy: WorkingCopy, range: Range) => string} */
  extentOf({ data }, [start, end]) {
    return data.layer.kind === "tag" ? "" : this.times({ start, end });
  }

  /** @returns {Summary} */
  summary() {
    this.editor.finish(this.cursor);
    const undecided = this.adjudicating && this.review.open.find(({ copy }) => copy.tag);
    const empty = this.copies.find(({ tag, draft }) => tag && !draft.segments.length);
    const missing = undecided ? undecided.copy : empty;
    const unfinished = missing ? `choose ${missing.data.title}` : "";
    /** @type {Record<string, number>} */
    const made = {};
    for (const { tag, draft } of this.copies) {
      const kind = tag ? "Tags" : "Episodes";
      made[kind] = (made[kind] ?? 0) + draft.segments.length;
    }
    const open = this.review.open.length;
    if (this.adjudicating) {
      const settled = this.review.disputes.length - open;
      const warning = `You left ${counted(open, "dispute")} open. Saving settles them as your own track stands.`;
      const counts = { ...made, "Disputes settled": settled, "Still open": open };
      return { unfinished, counts, warning: open ? warning : "" };
    }
    const confirmed = this.review.all.length - open;
    const warning = `You neither accepted nor rejected ${counted(open, "proposal")}. Submitting makes that your own work.`;
    const counts = { ...made, "Made or accepted": confirmed, "Still proposed": open };
    return { unfinished, counts, warning: open ? warning : "" };
  }

  /** @type {(copy: WorkingCopy, earlier: Submission, name: string) => void} */
  compare(copy, { segments, comments }, name) {
    this.stopComparing();
    copy.sides.push({ name, segments, comments, earlier: true });
    this.say(`Comparing with ${name}. Esc ends the comparison.`);
  }

  stopComparing() {
    for (const copy of this.copies) copy.sides = copy.sides.filter(({ earlier }) => !earlier);
  }
}

// What the parts of the editor page share: the state, and a way to ask for a repaint.

import { Actions } from "../state/actions.js";
import { Draft } from "../state/draft.js";
import { Editor } from "../state/editor.js";
import { FREE_LETTERS } from "../state/keys.js";
import { Labels } from "../state/labels.js";
import { Review } from "../state/review.js";
import { blockAt, segmentAt } from "../state/segments.js";

/** @import { Columns } from "../state/actions.js" */
/** @import { Label } from "../state/labels.js" */
/** @import { Comment, Content } from "../state/patches.js" */
/** @import { Range, Segment, Segments } from "../state/segments.js" */
/** @import { MapData } from "./minimap.js" */

/**
 * @typedef {object} Annotation
 * @property {number} id
 * @property {number} version
 * @property {string} state
 * @property {string} kind
 * @property {string} list_hash
 * @property {string} started_from
 * @property {Comment[]} comments
 * @property {Label[]} labels
 * @property {number} active_seconds
 * @property {boolean} submitted_before
 */
/** @typedef {Content & { id: number, author: string, kind: string, created_at: string, guide_version: number | null }} Submission */
/**
 * Segments shown beside the draft's: an annotator's, or an earlier submission's.
 * @typedef {Content & { name: string, earlier: boolean }} Side
 */
/**
 * @typedef {object} PageData
 * @property {Annotation} annotation As the server had it when the page opened.
 * @property {Record<"start" | "end" | "label" | "confirmed" | "seen", number[]> & { confidence: (number | null)[] }} segments
 * @property {Submission[]} sides
 * @property {Range[]} disputes
 * @property {Columns} actions
 * @property {MapData} map
 * @property {number | null} at
 * @property {{ annotation: string, labels: string, raw: string }} urls
 */

export class Page {
  /** @type {number[]} The actions that the search found. */
  matches = [];
  /** One line on what just happened. */
  message = "";
  /** @type {{ paint: () => void }[]} */
  views = [];
  #frame = 0;

  /** @param {PageData} data */
  constructor(data) {
    const { start, end, label, confidence, confirmed, seen } = data.segments;
    const segments = start.map((_, i) => ({
      start: start[i],
      end: end[i],
      label: label[i],
      confidence: confidence[i],
      confirmed: Boolean(confirmed[i]),
    }));
    const { annotation } = data;
    this.data = data;
    this.adjudicating = annotation.kind === "gold";
    this.state = annotation.state;
    this.submittedBefore = annotation.submitted_before;
    this.labels = new Labels(annotation.labels);
    this.actions = new Actions(data.actions);
    this.draft = new Draft({ segments, comments: annotation.comments });
    this.editor = new Editor(this.actions, this.draft, data.disputes);
    this.review = new Review(
      this.editor,
      segments.filter((_, i) => seen[i]).map((s) => [s.start, s.end]),
    );
    /** @type {Side[]} */
    this.sides = data.sides.map(({ author, kind, segments, comments }) => {
      const name = kind === "gold" ? `Gold by ${author}` : author;
      return { name, segments, comments, earlier: false };
    });
  }

  /** The key that picks each side: letters that no command or label has. */
  get sideKeys() {
    const free = FREE_LETTERS.filter((letter) => !this.labels.withKey(letter));
    return free.slice(0, this.sides.length);
  }

  /** Put away the earlier submission that stands beside the draft, and its differences. */
  stopComparing() {
    this.sides = this.sides.filter(({ earlier }) => !earlier);
    this.matches = [];
  }

  /** @param {Label[]} all */
  setLabels(all) {
    if (JSON.stringify(all) !== JSON.stringify(this.labels.all)) this.labels = new Labels(all);
  }

  /**
   * Whether other segments hold this very one.
   * @param {Segments} others
   * @param {Segment} segment
   */
  holds(others, { start, end, label }) {
    const other = segmentAt(others, start);
    if (other?.start !== start || other.end !== end) return false;
    return this.labels.get(other.label) === this.labels.get(label);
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

  /** @param {string} message */
  say(message) {
    this.message = message;
    this.repaint();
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

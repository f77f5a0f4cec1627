// A person's working copy of one layer of one player's game, joined to the server and a backup.

import { Draft } from "../state/draft.js";
import { Labels } from "../state/labels.js";
import { isEmpty } from "../state/patches.js";
import { Failure, Saver } from "../state/saver.js";
import { segmentAt } from "../state/segments.js";
import { call } from "./api.js";
import { Backups } from "./backups.js";

/** @import { Label } from "../state/labels.js" */
/** @import { Comment, Content } from "../state/patches.js" */
/** @import { Save } from "../state/saver.js" */
/** @import { Range, Segment, Segments } from "../state/segments.js" */
/** @import { AnyPage } from "./workbench.js" */

/**
 * What every answer about a working copy says.
 * @typedef {object} Standing
 * @property {number} version
 * @property {string} state
 * @property {Label[]} labels
 * @property {number} guide_version The layer's newest.
 * @property {boolean} blind
 * @property {number} [basis] The newest submission that any tab has shown in an adjudication.
 * @property {boolean} outdated In an adjudication, whether work has come since it was last opened.
 */
/**
 * @typedef {object} Opening
 * @property {number} id
 * @property {string} list_hash
 * @property {string} started_from
 * @property {string} skip_reason
 * @property {Comment[]} comments
 * @property {string[]} saves
 * @property {string[]} dismissed
 * @property {number | null} guide_seen The version that its author follows.
 * @property {number} basis
 * @property {number} active_seconds
 * @property {boolean} submitted_before
 */
/** @typedef {Content & { id: number, author: string, kind: string, created_at: string, guide_version: number | null }} Submission */
/**
 * Segments shown beside the draft's: an annotator's, or an earlier submission's.
 * @typedef {Content & { name: string, earlier: boolean }} Side
 */
/**
 * @typedef {object} CopyData
 * @property {Opening & Standing} annotation As the server had it when the page opened.
 * @property {{ id: number, name: string, kind: "segments" | "episodes" | "tag" }} layer
 * @property {string} title
 * @property {string} source The title of what made the pre-labels.
 * @property {Record<"start" | "end" | "label" | "confirmed" | "seen", number[]> & { confidence: (number | null)[] }} segments
 * @property {Submission[]} sides
 * @property {{ id: string, start: number, end: number, label: number }[]} disputes
 * @property {{ annotation: string, labels: string, guide: string }} urls
 */
/**
 * How a kind's segments differ between the API and the draft.
 * @typedef {object} Layout
 * @property {(segments: Segments) => Segments} read
 * @property {(save: Save) => object} write
 */

/** @type {Layout} */
const AS_THEY_ARE = { read: (segments) => segments, write: ({ patch }) => patch };

export class WorkingCopy {
  /** Called when the saver's status has changed. */
  onStatus = () => {};
  /** How much of this page's working time the server knows of. */
  #reported = 0;

  /**
   * @param {AnyPage} page
   * @param {CopyData} data
   */
  constructor(page, data, layout = AS_THEY_ARE) {
    const { annotation } = data;
    const { start, end, label, confidence, confirmed, seen } = data.segments;
    const rows = start.map((_, i) => ({
      start: start[i],
      end: end[i],
      label: label[i],
      confidence: confidence[i],
      confirmed: Boolean(confirmed[i]),
    }));
    this.page = page;
    this.data = data;
    this.layout = layout;
    this.url = data.urls.annotation;
    /** @type {Standing} As last heard. */
    this.standing = annotation;
    this.submittedBefore = annotation.submitted_before;
    this.guideSeen = annotation.guide_seen ?? annotation.guide_version;
    this.labels = new Labels(annotation.labels);
    this.draft = new Draft({ ...annotation, segments: layout.read(rows) });
    /** @type {Range[]} */
    this.seenBefore = layout.read(rows.filter((_, i) => seen[i])).map((s) => [s.start, s.end]);
    /** @type {Side[]} */
    this.sides = data.sides.map(({ author, kind, segments, comments }) => {
      const name = kind === "gold" ? `${author} (adjudicated)` : author;
      return { name, segments: layout.read(segments), comments, earlier: false };
    });
    this.backups = new Backups(annotation);
    this.saver = new Saver(this.draft, annotation, {
      save: (version, save) => this.#send(version, save),
      load: async () => this.read(this.#hear(await this.#call("GET"))),
      keep: (backup) => this.backups.keep(backup),
      labels: () => this.labels,
      cursor: () => page.cursor,
      onStatus: () => this.#statusChanged(),
      onAdopt: () => {
        page.say("Loaded changes from another tab or computer.");
        page.paint(); // Now, before a key can reach a box that shows the old text.
      },
    });
    this.draft.onChange = () => this.saver.changed();
  }

  /** To be called once the page stands. */
  start() {
    this.#recover();
    // On a reload, the old page may have saved after the server had made this one.
    if (this.backups.version > this.saver.version) void this.saver.save();
  }

  /** Whether the server lacks an edit, or some working time. */
  get unreported() {
    return this.saver.pending || this.page.stopwatch.seconds > this.#reported;
  }

  /** In an adjudication, whether work has arrived since the page opened. */
  get overtaken() {
    const { outdated, basis = this.data.annotation.basis } = this.standing;
    return outdated || basis > this.data.annotation.basis;
  }

  /**
   * @template {Content} T
   * @param {T} answer
   * @returns {T} With its segments as the draft keeps them.
   */
  read(answer) {
    return { ...answer, segments: this.layout.read(answer.segments) };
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
   * Put an earlier submission in the draft. What the draft already holds stays as it is marked.
   * @param {Content} earlier
   */
  restore({ segments, comments }) {
    const held = this.draft.segments;
    const restored = segments.map((s) => (this.holds(held, s) && segmentAt(held, s.start)) || s);
    this.draft.edit({ segments: restored, comments }, this.page.cursor);
  }

  /**
   * Submit what is saved, as made with the guide and the sides that the page has shown.
   * @param {WorkingCopy[]} others They go in the same request, so that all arrive or none.
   */
  async submit(others) {
    /** @param {WorkingCopy} copy */
    const shown = (copy) => ({ version: copy.saver.version, guide_version: copy.guideSeen });
    await this.#call("POST", "submit/", {
      ...shown(this),
      ...(this.page.adjudicating && { basis: this.data.annotation.basis }),
      others: others.map((copy) => ({ id: copy.data.annotation.id, ...shown(copy) })),
    });
    for (const copy of [this, ...others]) {
      copy.standing = { ...copy.standing, state: "submitted" };
      copy.submittedBefore = true;
    }
  }

  /**
   * @param {object} fields
   * @param {WorkingCopy[]} others
   */
  async skip(fields, others) {
    const ids = others.map(({ data }) => data.annotation.id);
    this.#hear(await this.#call("POST", "skip/", { ...fields, others: ids }));
  }

  /** Take up what closed tabs left unsaved. Each waits until the one before is saved. */
  #recover() {
    while (this.saver.status === "saved" && this.backups.leftBehind.length) {
      this.backups.takeUp((backup) => {
        if (this.saver.recover(backup)) this.page.say("Recovered edits that had not been saved.");
      });
    }
  }

  /**
   * @param {number} version
   * @param {Save} save
   */
  async #send(version, save) {
    const { page } = this;
    const worked = page.stopwatch.seconds;
    const edits = !isEmpty(save.patch);
    const saved = await this.#call("PATCH", "", {
      version,
      ...(edits && { ...this.layout.write(save), save_id: save.id || undefined }),
      ...(page.adjudicating && { basis: this.data.annotation.basis }),
      seen: page.seen(this),
      guide_version: this.guideSeen,
      active_seconds: this.data.annotation.active_seconds + worked / page.copies.length,
    });
    this.#reported = worked;
    return this.#hear(saved);
  }

  /**
   * @param {"GET" | "POST" | "PATCH"} method
   * @param {object} [content]
   */
  async #call(method, path = "", content) {
    try {
      return await call(method, this.url + path, content);
    } catch (error) {
      // The server answers alike for what is gone and for what is someone else's.
      if (!(error instanceof Failure) || ![403, 404].includes(error.status)) throw error;
      if ((await call("GET", this.page.me)).user !== this.page.user) throw error;
      const gone = `This ${this.page.noun} or the layer ${this.data.layer.name} was deleted`;
      throw new Failure(410, `${gone}, or is no longer open to you. Reload to see what is left.`);
    }
  }

  /**
   * @template {Standing} T
   * @param {T} answer
   */
  #hear(answer) {
    this.backups.version = answer.version;
    this.standing = { ...this.standing, ...answer };
    this.setLabels(answer.labels);
    return answer;
  }

  #statusChanged() {
    this.onStatus();
    this.#recover();
    this.page.repaint();
  }
}

// Gets every edit to the server: saves, retries, keeps a backup meanwhile, and notices other tabs.

import { applyPatch, isEmpty, sameContent } from "./patches.js";

/** @import { Draft } from "./draft.js" */
/** @import { Labels } from "./labels.js" */
/** @import { Content, Patch } from "./patches.js" */

/** @typedef {Content & { version: number }} Stored */
/** @typedef {"saved" | "saving" | "offline" | "signed-out" | "conflict" | "refused"} Status */
/**
 * Edits that the server may not have: `sent` got no answer, and `unsaved` came after it.
 * @typedef {{ version: number, sent: Patch | null, unsaved: Patch }} Backup
 */
/**
 * @typedef {object} Surroundings
 * @property {(version: number, patch: Patch) => Promise<{ version: number }>} save
 * @property {() => Promise<Stored>} load
 * @property {(backup: Backup | null) => void} keep Stores the backup where a reload finds it.
 * @property {() => Labels} labels
 * @property {() => number} cursor
 * @property {() => void} onStatus
 * @property {() => void} onAdopt Called when changes from elsewhere were taken in.
 */

/** A request that failed. Its status is 0 when no answer came. */
export class Failure extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const PAUSE_MS = 400;
const RETRY_MS = [1000, 2000, 3000, 5000];
const NOTHING = { within: [], segments: [], comments: [] };

export class Saver {
  /** @type {Status} */
  status = "saved";
  /** Why the last save failed. */
  reason = "";
  /** @type {Patch | null} Sent again unchanged until it is answered, so that it can be known again. */
  #sent = null;
  #mayHaveLanded = false;
  /** @type {Stored | null} What the server held when the conflict arose. */
  #theirs = null;
  /** @type {Promise<void> | null} */
  #running = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #failures = 0;

  /**
   * @param {Draft} draft
   * @param {number} version
   * @param {Surroundings} surroundings
   */
  constructor(draft, version, surroundings) {
    this.draft = draft;
    this.version = version;
    this.outside = surroundings;
  }

  /** Whether any edit is not known to be on the server. */
  get pending() {
    return this.draft.hasUnsaved || (this.#sent !== null && !isEmpty(this.#sent));
  }

  /** Whether a save that began now would carry every pending edit at once. */
  get ready() {
    return this.status === "saving" && !(this.#running && this.draft.hasUnsaved);
  }

  /** To be called after each edit. */
  changed() {
    this.#backUp();
    if (this.status === "saved" || this.status === "refused") {
      this.#setStatus("saving");
      this.#saveIn(PAUSE_MS);
    }
  }

  /**
   * Save now. With no edits this still reports activity, and hears of changes made elsewhere.
   * @returns {Promise<boolean>} Whether the server has everything.
   */
  async save() {
    clearTimeout(this.#timer);
    if (!this.#theirs) await (this.#running ??= this.#run().finally(() => (this.#running = null)));
    return this.status === "saved";
  }

  /**
   * Take up the edits that an earlier page left behind.
   * @param {Backup} backup
   * @returns {boolean} Whether any of them is missing from the draft.
   */
  recover({ version, sent, unsaved }) {
    const content = applyPatch(applyPatch(this.draft, sent ?? NOTHING), unsaved);
    if (this.#same(content, this.draft)) return false;
    [this.version, this.#sent, this.#mayHaveLanded] = [version, sent, true];
    this.#become(content, unsaved);
    this.changed();
    return true;
  }

  /**
   * End a conflict. Either way it is one undo step.
   * @param {"both" | "theirs"} keep With "both", this tab's edits win where both changed.
   */
  resolve(keep) {
    if (!this.#theirs) return;
    this.#rebase(this.#theirs, keep === "both" ? this.draft.unsaved() : NOTHING);
    this.#theirs = null;
    this.#backUp();
    this.#setStatus("saving");
    return this.save();
  }

  async #run() {
    try {
      do await this.#saveOnce();
      while (this.draft.hasUnsaved && !this.#theirs);
      this.#failures = 0;
      this.#setStatus(this.#theirs ? "conflict" : "saved");
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.#failed(error);
    }
    this.#backUp();
  }

  async #saveOnce() {
    if (!this.#sent) {
      [this.#sent, this.#mayHaveLanded] = [this.draft.unsaved(), false];
      this.draft.markSaved();
    }
    const sent = this.#sent;
    this.#backUp();
    try {
      this.version = (await this.outside.save(this.version, sent)).version;
    } catch (error) {
      if (!(error instanceof Failure) || error.status !== 409) throw error;
      this.#reconcile(await this.outside.load(), sent);
    }
    this.#sent = null;
  }

  /**
   * The server has a newer version: this page's own save whose answer got lost, or another's.
   * @param {Stored} theirs
   * @param {Patch} sent
   */
  #reconcile(theirs, sent) {
    /** @param {Patch} patch */
    const holds = (patch) => this.#same(applyPatch(theirs, patch), theirs);
    const landed = !isEmpty(sent) && holds(sent);
    const own = landed && this.#mayHaveLanded && theirs.version === this.version + 1;
    if (!landed) this.draft.markUnsaved(sent);
    const unsaved = this.draft.unsaved();
    if (own) this.#rebase(theirs, unsaved);
    else if (!holds(unsaved)) this.#theirs = theirs;
    else if (this.#rebase(theirs, NOTHING)) this.outside.onAdopt();
  }

  /** @param {Failure} failure */
  #failed({ status, message }) {
    this.reason = message;
    if (status === 400 || status === 413) {
      this.draft.markUnsaved(this.#sent ?? NOTHING);
      this.#sent = null;
      return this.#setStatus("refused");
    }
    this.#mayHaveLanded = true;
    this.#setStatus([401, 403, 404].includes(status) ? "signed-out" : "offline");
    this.#saveIn(RETRY_MS[Math.min(this.#failures++, RETRY_MS.length - 1)]);
  }

  /**
   * @param {Stored} theirs
   * @param {Patch} unsaved
   * @returns {boolean} Whether the draft changed.
   */
  #rebase(theirs, unsaved) {
    const content = applyPatch(theirs, unsaved);
    const differs = !this.#same(content, this.draft);
    this.version = theirs.version;
    this.#become(differs ? content : this.draft, unsaved);
    return differs;
  }

  /**
   * @param {Content} content
   * @param {Patch} unsaved The part of it that the server lacks.
   */
  #become(content, unsaved) {
    this.draft.edit(content, this.outside.cursor());
    this.draft.markSaved();
    this.draft.markUnsaved(unsaved);
  }

  /**
   * @param {Content} a
   * @param {Content} b
   */
  #same(a, b) {
    return sameContent(a, b, this.outside.labels());
  }

  #backUp() {
    const backup = { version: this.version, sent: this.#sent, unsaved: this.draft.unsaved() };
    this.outside.keep(this.pending ? backup : null);
  }

  /** @param {number} milliseconds */
  #saveIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), milliseconds);
  }

  /** @param {Status} status */
  #setStatus(status) {
    this.status = status;
    this.outside.onStatus();
  }
}

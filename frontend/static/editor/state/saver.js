// Gets every edit to the server: saves, retries, keeps a backup meanwhile, and notices other tabs.

import { merged } from "./merging.js";
import { applyPatch, isEmpty, patchesBetween, sameContent } from "./patches.js";

/** @import { Draft } from "./draft.js" */
/** @import { Labels } from "./labels.js" */
/** @import { Content, Patch } from "./patches.js" */

/**
 * The draft as the server has it. `saves` names each tab's last save that arrived: "tab:3".
 * @typedef {Content & { version: number, saves: string[] }} Stored
 */
/** @typedef {"saved" | "saving" | "offline" | "signed-out" | "gone" | "conflict" | "refused"} Status */
/** @typedef {{ id: string, patch: Patch, result: Content }} Save */
/**
 * Edits that the server may not have: `sent` got no answer, and `unsaved` came after it.
 * @typedef {object} Backup
 * @property {number} version
 * @property {Patch | null} sent
 * @property {Patch} unsaved
 * @property {string} [id] That of `sent`.
 * @property {Patch[]} [back] What takes back `unsaved`, then what takes back `sent`.
 */
/**
 * @typedef {object} Surroundings
 * @property {(version: number, save: Save) => Promise<{ version: number }>} save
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
/** @type {Record<number, Status>} */
const TROUBLES = { 401: "signed-out", 403: "signed-out", 404: "signed-out", 410: "gone" };

export class Saver {
  /** @type {Status} */
  status = "saved";
  /** Why the last save failed. */
  reason = "";
  /** Whether that was the server's own answer, as when its disk is full. */
  answered = false;
  /** @type {Content} What the server held at `version`. */
  #base;
  #saves;
  /** @type {Save | null} Sent again unchanged until it is answered, so that it can be known again. */
  #sent = null;
  /** Whether a backup was newer than the page, so that `#base` is right only where it edits. */
  #behind = false;
  /** @type {Stored | null} What the server held when the conflict arose. */
  #theirs = null;
  /** @type {Promise<void> | null} */
  #running = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #failures = 0;
  #tab = Math.random().toString(36).slice(2);
  #count = 0;

  /**
   * @param {Draft} draft
   * @param {Pick<Stored, "version" | "saves">} stored
   * @param {Surroundings} surroundings
   */
  constructor(draft, { version, saves }, surroundings) {
    this.draft = draft;
    this.version = version;
    this.outside = surroundings;
    this.#base = draft.content;
    this.#saves = saves;
  }

  /** Whether any edit is not known to be on the server. */
  get pending() {
    return this.#hasUnsent || (this.#sent !== null && !isEmpty(this.#sent.patch));
  }

  /** Whether a save that began now would carry every pending edit at once. */
  get ready() {
    return this.status === "saving" && !(this.#running && this.#hasUnsent);
  }

  /** In a conflict, the places that both sides changed. */
  get clashes() {
    return this.#theirs ? this.#merged(this.#theirs).clashes : [];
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
  recover({ version, sent, unsaved, id = "", back = [] }) {
    // A save that arrived is done with, whatever has become of its edits since.
    if (sent && !isEmpty(sent) && arrived(id, this.#saves)) {
      [version, sent, back] = [version + 1, null, back.slice(0, 1)];
    }
    const base = back.reduce(applyPatch, this.draft.content);
    const result = sent ? applyPatch(base, sent) : base;
    const content = applyPatch(result, unsaved);
    if (this.#same(content, this.draft)) return false;
    this.#behind = version > this.version;
    [this.version, this.#base] = [version, base];
    this.#sent = sent && { id, patch: sent, result };
    this.draft.edit(content, this.outside.cursor());
    return true;
  }

  /**
   * End a conflict. Undo then takes back this tab's edits, or brings them back.
   * @param {"both" | "theirs"} keep
   */
  resolve(keep) {
    const theirs = this.#theirs;
    if (!theirs) return;
    const { content } = this.#merged(theirs);
    this.#theirs = null;
    this.#rebase(theirs, theirs);
    this.draft.edit(content, this.outside.cursor());
    if (keep === "theirs") this.draft.edit(theirs, this.outside.cursor());
    this.#setStatus("saving");
    return this.save();
  }

  get #unsent() {
    return patchesBetween(this.#sent?.result ?? this.#base, this.draft);
  }

  get #hasUnsent() {
    return !isEmpty(this.#unsent.forward);
  }

  async #run() {
    try {
      do await this.#saveOnce();
      while (!this.#theirs && this.#hasUnsent);
      this.#failures = 0;
      this.#setStatus(this.#theirs ? "conflict" : "saved");
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.#failed(error);
    }
    this.#backUp();
  }

  async #saveOnce() {
    if (this.#behind) return this.#reconcile(await this.outside.load());
    const id = `${this.#tab}:${++this.#count}`;
    const sent = (this.#sent ??= { id, patch: this.#unsent.forward, result: this.draft.content });
    this.#backUp();
    try {
      this.version = (await this.outside.save(this.version, sent)).version;
      [this.#base, this.#sent] = [sent.result, null];
    } catch (error) {
      if (!(error instanceof Failure) || error.status !== 409) throw error;
      this.#reconcile(await this.outside.load());
    }
  }

  /**
   * The server has a newer version: this page's own save whose answer got lost, or another's.
   * @param {Stored} theirs
   */
  #reconcile(theirs) {
    const sent = this.#sent;
    [this.#sent, this.#behind, this.#saves] = [null, false, theirs.saves];
    if (sent && !isEmpty(sent.patch) && arrived(sent.id, theirs.saves)) {
      [this.version, this.#base] = [this.version + 1, sent.result];
    }
    const { content, clashes } = this.#merged(theirs);
    if (theirs.version <= this.version && !clashes.length) this.#rebase(theirs, content);
    else if (clashes.length || !this.#same(content, theirs)) this.#theirs = theirs;
    else if (this.#rebase(theirs, theirs)) this.outside.onAdopt();
  }

  /** @param {Failure} failure */
  #failed({ status, message }) {
    [this.reason, this.answered] = [message, status > 0];
    if (status === 400 || status === 413) {
      this.#sent = null;
      return this.#setStatus("refused");
    }
    this.#setStatus(TROUBLES[status] ?? "offline");
    this.#saveIn(RETRY_MS[Math.min(this.#failures++, RETRY_MS.length - 1)]);
  }

  /**
   * @param {Stored} theirs
   * @param {Content} content Theirs, with what stays of this page's edits.
   * @returns {boolean} Whether the draft changed.
   */
  #rebase(theirs, content) {
    const differs = !this.#same(content, this.draft);
    [this.version, this.#base] = [theirs.version, theirs];
    this.draft.adopt(content);
    return differs;
  }

  /** @param {Stored} theirs */
  #merged(theirs) {
    return merged(this.#base, this.draft, theirs, this.outside.labels());
  }

  /**
   * @param {Content} a
   * @param {Content} b
   */
  #same(a, b) {
    return sameContent(a, b, this.outside.labels());
  }

  #backUp() {
    const [sent, unsent] = [this.#sent, this.#unsent];
    if (isEmpty(unsent.forward) && (!sent || isEmpty(sent.patch))) return this.outside.keep(null);
    this.outside.keep({
      version: this.version,
      sent: sent && sent.patch,
      unsaved: unsent.forward,
      id: sent?.id,
      back: [unsent.back, ...(sent ? [patchesBetween(this.#base, sent.result).back] : [])],
    });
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

/**
 * Whether the server has had this save, or a later one from its tab.
 * @param {string} id
 * @param {string[]} saves
 */
function arrived(id, saves) {
  const [tab, count] = id.split(":");
  return saves.some((save) => save.startsWith(`${tab}:`) && +save.split(":")[1] >= +count);
}

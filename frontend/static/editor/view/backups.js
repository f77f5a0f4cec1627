// Keeps unsaved edits in the browser's storage, where a later page finds them.

/** @import { Backup } from "../state/saver.js" */
/** @import { Annotation } from "./page.js" */

const FORMAT = 1;
const LAST_HEARD = `labelr:${FORMAT}:heard`;

export class Backups {
  /** False once the browser has refused to store one: it is full, or storage is turned off. */
  working = true;

  /** @param {Annotation} annotation */
  constructor({ id, list_hash }) {
    this.prefix = `labelr:${FORMAT}:${id}:${list_hash}:`;
    // Each tab has a key of its own, so that two tabs never replace each other's backup.
    this.key = `${this.prefix}edits:${Date.now()}:${Math.random()}`;
    const keys = this.#try(() => Object.keys(localStorage)) ?? [];
    /** The keys of what other tabs had left when this one opened, oldest first. */
    this.leftBehind = keys.filter((key) => key.startsWith(`${this.prefix}edits:`)).sort();
  }

  /** @param {Backup | null} backup */
  keep(backup) {
    this.working = this.#store(this.key, backup);
  }

  /**
   * Hand over the oldest that was left behind, and remove it once this tab's backup holds it.
   * @param {(backup: Backup) => void} use
   */
  takeUp(use) {
    const key = this.leftBehind.shift() ?? "";
    const backup = this.#read(key);
    if (backup) use(backup);
    if (this.working) this.#store(key, null);
  }

  /** @returns {number} The version that this browser last heard of, if that was for this draft. */
  get version() {
    return this.#read(LAST_HEARD)?.[this.prefix] ?? 0;
  }

  set version(version) {
    this.#store(LAST_HEARD, { [this.prefix]: version });
  }

  /** @returns {number | null} Where the cursor was when the list was last left unfinished. */
  get place() {
    return this.#read(`${this.prefix}place`);
  }

  set place(cursor) {
    this.#store(`${this.prefix}place`, cursor);
  }

  /** @param {string} key */
  #read(key) {
    return this.#try(() => JSON.parse(localStorage.getItem(key) ?? "null")) ?? null;
  }

  /**
   * @param {string} key
   * @param {unknown} value
   */
  #store(key, value) {
    const stored = this.#try(() => {
      if (value === null) localStorage.removeItem(key);
      else localStorage.setItem(key, JSON.stringify(value));
      return true;
    });
    return stored ?? false;
  }

  /**
   * @template T
   * @param {() => T} use
   */
  #try(use) {
    try {
      return use();
    } catch {
      return undefined;
    }
  }
}

// Keeps unsaved edits in the browser's storage, where a later page finds them.

/** @import { Backup } from "../state/saver.js" */

const FORMAT = 1;
const LAST_HEARD = `labelr:${FORMAT}:heard`;
const MOST_HEARD = 32;

export class Backups {
  /** False once the browser has refused to store one: it is full, or storage is turned off. */
  working = true;

  /** @param {{ id: number, list_hash: string }} annotation */
  constructor({ id, list_hash }) {
    this.prefix = `labelr:${FORMAT}:${id}:${list_hash}:`;
    // Each tab has a key of its own, so that two tabs never replace each other's backup.
    this.key = `${this.prefix}edits:${Date.now()}:${Math.random()}`;
    const keys = attempt(() => Object.keys(localStorage)) ?? [];
    /** The keys of what other tabs had left when this one opened, oldest first. */
    this.leftBehind = keys.filter((key) => key.startsWith(`${this.prefix}edits:`)).sort();
  }

  /** @param {Backup | null} backup */
  keep(backup) {
    this.working = store(this.key, backup);
  }

  /**
   * Hand over the oldest that was left behind, and remove it once this tab's backup holds it.
   * @param {(backup: Backup) => void} use
   */
  takeUp(use) {
    const key = this.leftBehind.shift() ?? "";
    const backup = read(key);
    if (backup) use(backup);
    if (this.working) store(key, null);
  }

  /** @returns {number} The version that this browser last heard of, if that was lately. */
  get version() {
    return read(LAST_HEARD)?.[this.prefix] ?? 0;
  }

  set version(version) {
    const others = Object.entries(read(LAST_HEARD) ?? {}).filter(([key]) => key !== this.prefix);
    store(LAST_HEARD, Object.fromEntries([...others, [this.prefix, version]].slice(-MOST_HEARD)));
  }

  /** @returns {number | null} Where the cursor was when the list was last left unfinished. */
  get place() {
    return read(`${this.prefix}place`);
  }

  set place(cursor) {
    store(`${this.prefix}place`, cursor);
  }
}

/** @param {string} key */
export function read(key) {
  return attempt(() => JSON.parse(localStorage.getItem(key) ?? "null")) ?? null;
}

/**
 * @param {string} key
 * @param {unknown} value Null removes it.
 * @returns {boolean} Whether the browser allowed it.
 */
export function store(key, value) {
  const stored = attempt(() => {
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
function attempt(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

// The time in the page's address: `?t=5:12`, or in a review in one file `#t=5:12`.

import { parseTime } from "./clock.js";

/** @import { Clock } from "./clock.js" */

// Browsers limit how often a page may change its address.
const PAUSE_MS = 400;

/** @param {Clock} clock */
export function followAddress(clock) {
  const timeIn = (/** @type {string} */ part) =>
    parseTime(new URLSearchParams(part.slice(1)).get("t"));
  clock.seek(timeIn(location.hash) ?? timeIn(location.search) ?? 0);
  addEventListener("hashchange", () => clock.seek(timeIn(location.hash) ?? clock.time));
}

/**
 * Keeps the time in the address, and in the links that lead to another view of this game.
 * @param {Clock} clock
 * @param {boolean} inFragment The query of a file's address may belong to whoever hosts it.
 */
export function keepAddress(clock, inFragment) {
  const timed = (/** @type {string} */ href) => {
    const [url, time] = [new URL(href), `${Math.round(clock.time * 10) / 10}`];
    if (inFragment) url.hash = clock.time ? `t=${time}` : "";
    else if (clock.time) url.searchParams.set("t", time);
    else url.searchParams.delete("t");
    return url.href;
  };
  let timer = 0;
  const write = () => {
    timer = 0;
    const url = new URL(timed(location.href));
    if (!inFragment) {
      // Whoever is sent this address must ask for labels themselves.
      if (url.searchParams.has("labels") || url.hash.startsWith("#t=")) url.hash = "";
      url.searchParams.delete("labels");
    }
    if (url.href !== location.href) history.replaceState(null, "", url);
  };
  clock.listen(() => (timer ||= setTimeout(write, PAUSE_MS * (clock.playing ? 3 : 1))));
  for (const other of document.querySelectorAll("a[data-with-time]")) {
    const anchor = /** @type {HTMLAnchorElement} */ (other);
    for (const type of ["pointerdown", "click"]) {
      anchor.addEventListener(type, () => (anchor.href = timed(anchor.href)));
    }
  }
}

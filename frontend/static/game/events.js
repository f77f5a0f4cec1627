// The page's lists of moments, fights, build steps and notes, tied to the clock.

import { make } from "../editor/view/dom.js";
import { clockText } from "./clock.js";

/** @import { Clock } from "./clock.js" */
/** @import { GameMap } from "./map.js" */

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/** @param {HTMLElement} link */
const timeOf = (link) => Number(link.dataset.time);

/** @param {string} id A panel's. */
export function openTab(id) {
  for (const tab of all(".game-tabs [role=tab]")) {
    const panel = document.getElementById(tab.getAttribute("aria-controls") ?? "");
    tab.ariaSelected = `${panel?.id === id}`;
    if (panel) panel.hidden = panel.id !== id;
  }
  reveal();
}

/**
 * Lights up what is going on, and dims the build steps that are still to come.
 * @param {Clock} clock
 */
export function followEvents(clock) {
  for (const tab of all(".game-tabs [role=tab]")) {
    tab.addEventListener("click", () => openTab(tab.getAttribute("aria-controls") ?? ""));
  }
  const events = all(".event[data-end], .step").map((link) => ({
    link,
    start: timeOf(link),
    end: Number(link.dataset.end ?? Infinity),
    on: false,
  }));
  clock.listen((time) => {
    let changed = false;
    for (const event of events) {
      const on = event.start <= time + 0.05 && time <= event.end + 1;
      if (on === event.on) continue;
      event.link.classList.toggle("now", (event.on = on));
      changed = true;
    }
    if (changed) reveal();
  });
}

/** Scrolls the open list to what is going on, unless the pointer is at work there. */
function reveal() {
  const [panel] = all(":is(#moments, #fights, #builds):not([hidden], :hover)");
  const going = panel ? all(`#${panel.id} .now:not(details:not([open]) *)`) : [];
  const [now] = going.sort((a, b) => timeOf(b) - timeOf(a));
  if (!now) return;
  const above = now.getBoundingClientRect().top - panel.getBoundingClientRect().top;
  const heading = panel.querySelector("header")?.offsetHeight ?? 0;
  if (above < heading || above + now.offsetHeight > panel.clientHeight - 20) {
    panel.scrollTop += above - panel.clientHeight / 3;
  }
}

/** Every fight and moment. */
const events = () => all(".event[data-end]");

/**
 * Go to a link's time. A fight or moment also unfolds, and the map zooms to it.
 * @param {HTMLElement} link
 * @param {GameMap} map
 */
function choose(link, map) {
  map.clock.seek(timeOf(link));
  if (!link.dataset.end) return;
  for (const old of all(".entry.chosen")) old.classList.remove("chosen");
  link.parentElement?.classList.add("chosen");
  const [x, y, radius] = link.dataset.place?.split(",").map(Number) ?? [];
  if (y === undefined) map.look();
  else map.choose({ start: timeOf(link), end: Number(link.dataset.end), x, y, radius });
}

/**
 * Where the jump keys stop.
 * @param {GameMap} map
 */
export const stops = (map) =>
  events().map((link) => ({ time: timeOf(link), go: () => choose(link, map) }));

/**
 * @param {GameMap} map
 * @param {boolean} hasAddress Whether a link can be opened in another tab.
 */
export function obeyLinks(map, hasAddress) {
  document.addEventListener("click", (event) => {
    const clicked = /** @type {Element} */ (event.target).closest("[data-time], [data-choose]");
    const elsewhere = hasAddress && (event.ctrlKey || event.metaKey || event.shiftKey);
    if (!(clicked instanceof HTMLElement) || elsewhere) return;
    event.preventDefault();
    const named = document.getElementById(clicked.dataset.choose ?? "");
    const told =
      clicked.closest(".verdict") && events().find((one) => timeOf(one) === timeOf(clicked));
    const link = named ?? told ?? clicked;
    choose(link, map);
    if (link !== clicked) {
      openTab(link.closest("[role=tabpanel]")?.id ?? "");
      link.closest("details")?.setAttribute("open", "");
      if (clicked.closest(".entry")) link.focus({ preventScroll: true });
    }
    link.closest(".entry")?.scrollIntoView({ block: "nearest" });
    map.surface.canvas.scrollIntoView({ block: "nearest" });
  });
}

/**
 * Puts the greatest moments and the notes on the scrubber. The lists serve the keyboard.
 * @param {HTMLElement} scrubber
 * @param {number} seconds
 * @param {((time: number) => number) | null} heightAt The curve's, on which moments then lie.
 */
export function pinEvents(scrubber, seconds, heightAt) {
  for (const old of scrubber.querySelectorAll(".pin")) old.remove();
  all(".moment:not([data-minor]), .note .event").forEach((link, place) => {
    const token = [...link.classList].find((name) => /^p\d$/.test(name));
    const pin = scrubber.appendChild(make("span", `pin ${token ?? "noted"}`));
    pin.dataset.time = link.dataset.time;
    const [what, cost] = [".what", ".cost"].map((part) => link.querySelector(part)?.textContent);
    pin.title = `${clockText(timeOf(link))} ${what}${cost ? ` (${cost})` : ""}`;
    pin.style.left = `${(100 * timeOf(link)) / seconds}%`;
    if (!token) return;
    pin.dataset.choose = link.id = `moment-${place + 1}`;
    if (heightAt) pin.style.top = `calc(${100 * heightAt(timeOf(link))}% - 6px)`;
  });
}

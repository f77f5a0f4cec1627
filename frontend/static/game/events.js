// The page's lists of moments, fights, build steps and notes, tied to the clock.

import { make } from "../editor/view/dom.js";
import { clockText } from "./clock.js";

/** @import { Clock } from "./clock.js" */

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/** @param {HTMLElement} link */
export const timeOf = (link) => Number(link.dataset.time);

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
  if (above < 0 || above + now.offsetHeight > panel.clientHeight - 20) {
    panel.scrollTop += above - panel.clientHeight / 3;
  }
}

/** Where the jump keys stop: at every fight and moment. */
export const stops = () => all(".event[data-end]").map(timeOf);

/**
 * Puts the costliest moments and the notes on the scrubber. The lists serve the keyboard.
 * @param {HTMLElement} scrubber
 * @param {number} seconds
 */
export function pinEvents(scrubber, seconds) {
  for (const old of scrubber.querySelectorAll(".pin")) old.remove();
  for (const link of all(".moment:not([data-minor]), .note .event")) {
    const token = [...link.classList].find((name) => /^p\d$/.test(name));
    const pin = scrubber.appendChild(make("span", `pin ${token ?? "noted"}`));
    Object.assign(pin.dataset, { time: link.dataset.time, place: link.dataset.place ?? "" });
    pin.title = `${clockText(timeOf(link))} ${link.querySelector(".what")?.textContent}`;
    pin.style.left = `${(100 * timeOf(link)) / seconds}%`;
  }
}

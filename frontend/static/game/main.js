// The game page: one clock for the map, the curves, the lists and the address.

import { byId, make } from "../editor/view/dom.js";
import { followAddress, keepAddress } from "./address.js";
import { Clock } from "./clock.js";
import { followEvents, openTab, pinEvents, stops, timeOf } from "./events.js";
import { GameMap } from "./map.js";
import { offerNotes } from "./notes.js";
import { loadScene, unpackScene } from "./scene.js";
import { leadOf, showStanding } from "./standing.js";
import { Transport, scrubbable } from "./transport.js";

/** @typedef {{ seconds: number, players: import("./standing.js").Side[] }} PageData */

/** @type {PageData} */
const data = JSON.parse(byId("page-data").textContent ?? "");
const link = /** @type {HTMLLinkElement | null} */ (document.getElementById("scene-link"));

/** For the pages that build on this one. */
export const page = start();

async function start() {
  const clock = new Clock(data.seconds);
  followAddress(clock);
  followEvents(clock);
  if (document.querySelector(".untracked")) openTab("builds");
  const loading = link ? loadScene(link.href) : unpackScene(byId("scene-data").textContent ?? "");
  const scene = await loading.catch(explain);
  const map = new GameMap(byId("map"), scene, clock);
  const marks = [...stops(), ...scene.fights.map((fight) => fight.start)];
  const transport = new Transport(byId("transport"), clock, { scene, marks });
  const lead = leadOf(data.players);
  transport.backdrop.append(...lead);
  if (lead.length) transport.scrubber.append(make("span", "lead-title", "Lead in army value"));
  const standing = document.getElementById("standing");
  if (standing) showStanding(standing, data.players, scene, clock);
  const pin = () => pinEvents(transport.scrubber, clock.seconds);
  if (document.getElementById("note-form")) offerNotes(clock, pin);
  else pin();
  for (const lane of document.querySelectorAll("#labels .on-axis")) {
    scrubbable(/** @type {HTMLElement} */ (lane), clock);
  }
  // A tried replay has no address to come back to.
  if (link || document.body.matches(".one-file")) keepAddress(clock, !link);
  obeyClicks(clock, map);
  obeyKeys(transport, map);
  return { clock, scene, map, transport };
}

/**
 * Whatever waits for the page then waits for ever.
 * @param {Error} error
 * @returns {Promise<never>}
 */
function explain(error) {
  const text = `The map could not be loaded. Reload the page to try again. ${error.message}`;
  byId("map").replaceChildren(make("p", "notice error", text));
  return new Promise(() => {});
}

/**
 * @param {Clock} clock
 * @param {GameMap} map
 */
function obeyClicks(clock, map) {
  document.addEventListener("click", (event) => {
    const timed = /** @type {Element} */ (event.target).closest("[data-time]");
    const elsewhere = link && (event.ctrlKey || event.metaKey || event.shiftKey);
    if (!(timed instanceof HTMLElement) || elsewhere) return;
    event.preventDefault();
    clock.seek(timeOf(timed));
    const [x, y] = timed.dataset.place?.split(",").map(Number) ?? [];
    if (y !== undefined) map.view.set(x, y);
    byId("map").scrollIntoView({ block: "nearest" });
  });
  byId("show-key").addEventListener("click", () => byId("key", HTMLDialogElement).showModal());
}

/**
 * @param {Transport} transport
 * @param {GameMap} map
 */
function obeyKeys(transport, map) {
  /** @type {Record<string, (() => void) | undefined>} */
  const commands = {
    "?": () => byId("key", HTMLDialogElement).showModal(),
    n() {
      if (!document.getElementById("note-form")) return;
      openTab("notes");
      byId("note-text").focus();
    },
    f: () => map.zoomToAction(),
  };
  // After a click, Space is for playing; it presses a button only for those who came by Tab.
  let tabbed = false;
  addEventListener("pointerdown", () => (tabbed = false));
  addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    tabbed ||= event.key === "Tab";
    if (target.closest("input, textarea, select, dialog")) return;
    if (event.key === " " && tabbed && target.closest("button, summary")) return;
    if (transport.key(event) || event.defaultPrevented) return;
    const command = commands[event.key.toLowerCase()];
    if (!command || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    command();
  });
}

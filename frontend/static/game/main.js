// The game page: one clock for the map, the curves, the lists and the address.

import { byId, make } from "../editor/view/dom.js";
import { followAddress, keepAddress } from "./address.js";
import { heightAt, showChance } from "./chance.js";
import { Clock } from "./clock.js";
import { followEvents, obeyLinks, openTab, pinEvents, stops } from "./events.js";
import { GameMap } from "./map.js";
import { offerNotes } from "./notes.js";
import { loadScene, unpackScene } from "./scene.js";
import { showStanding } from "./standing.js";
import { Transport, scrubbable } from "./transport.js";

/**
 * @typedef {object} PageData
 * @property {number} seconds
 * @property {import("./standing.js").Side[]} players
 * @property {import("./chance.js").Chance | null} chance
 */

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
  const transport = new Transport(byId("transport"), clock, scene, stops(map));
  const { chance } = data;
  if (chance) showChance(chance, data.players, transport);
  const standing = document.getElementById("standing");
  if (standing) showStanding(standing, data.players, scene, clock);
  const pin = () =>
    pinEvents(transport.scrubber, clock.seconds, chance && ((time) => heightAt(chance, time)));
  if (document.getElementById("note-form")) offerNotes(clock, pin);
  else pin();
  for (const lane of document.querySelectorAll("#labels .on-axis")) {
    scrubbable(/** @type {HTMLElement} */ (lane), clock);
  }
  // A tried replay has no address to come back to.
  if (link || document.body.matches(".one-file")) keepAddress(clock, !link);
  obeyLinks(map, Boolean(link));
  obeyKeys(transport, map);
  return { clock, scene, map, transport };
}

/**
 * Say that the map could not be loaded. The promise never settles, so nothing else starts.
 * @param {Error} error
 * @returns {Promise<never>}
 */
function explain(error) {
  const text = `The map could not be loaded. Reload the page to try again. ${error.message}`;
  byId("map").replaceChildren(make("p", "notice error", text));
  return new Promise(() => {});
}

/**
 * @param {Transport} transport
 * @param {GameMap} map
 */
function obeyKeys(transport, map) {
  const showKey = () => byId("key", HTMLDialogElement).showModal();
  byId("show-key").addEventListener("click", showKey);
  /** @type {Record<string, (() => void) | undefined>} */
  const commands = {
    "?": showKey,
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

// How each player stands at the clock's time: curves, army, and what is being made.

import { make, setText } from "../editor/view/dom.js";
import { throttled } from "./clock.js";
import { drawn } from "./elements.js";
import { tally } from "./groups.js";
import { lastUpTo } from "./scene.js";
import { scrubbable, timeAxis } from "./transport.js";

/** @import { Clock } from "./clock.js" */
/** @import { Scene } from "./scene.js" */
/**
 * @typedef {Record<"time" | "workers" | "army_value" | "mineral_income" | "gas_income"
 *   | "minerals" | "gas" | "supply_used" | "supply_cap", number[]>} Economy
 * @typedef {{ name: string, start: number, end: number, count: number }} Making
 * @typedef {object} Side
 * @property {number} player
 * @property {string} name
 * @property {number} team
 * @property {string} token
 * @property {Economy | null} economy
 * @property {Making[]} making
 * @typedef {object} Curve
 * @property {string} title
 * @property {string} hint
 * @property {(economy: Economy, at: number) => number} value
 * @property {(economy: Economy, at: number) => string} [text]
 */

const grouped = new Intl.NumberFormat("en").format;
// More often than this, numbers could not be read, and the layout would slow the map down.
const PAUSE_MS = 120;

/** @type {Curve[]} */
const CURVES = [
  { title: "Workers", hint: "Alive", value: (e, at) => e.workers[at] },
  { title: "Army value", hint: "Minerals plus gas", value: (e, at) => e.army_value[at] },
  {
    title: "Income",
    hint: "Minerals plus gas a minute",
    value: (e, at) => e.mineral_income[at] + e.gas_income[at],
  },
  {
    title: "Bank",
    hint: "Unspent minerals plus gas",
    value: (e, at) => e.minerals[at] + e.gas[at],
  },
  {
    title: "Supply",
    hint: "Used, and the limit",
    value: (e, at) => e.supply_used[at],
    text: (e, at) => `${Math.ceil(e.supply_used[at])}/${e.supply_cap[at]}`,
  },
];

/**
 * @param {HTMLElement} element
 * @param {Side[]} sides
 * @param {Scene} scene
 * @param {Clock} clock
 */
export function showStanding(element, sides, scene, clock) {
  const parts = [
    ...CURVES.map((curve) => curveOf(curve, sides, clock)),
    listOf("Army", sides, (side, time) => armyOf(scene, side, time)),
    listOf("Being made", sides, makingOf),
  ];
  element.replaceChildren(...parts.map((part) => part.element));
  clock.listen(throttled(PAUSE_MS, () => parts.forEach((part) => part.show(clock.time))));
}

/**
 * @param {Curve} curve
 * @param {Side[]} all
 * @param {Clock} clock
 */
function curveOf({ title, hint, value, text }, all, clock) {
  const sides = all.flatMap(({ economy, ...side }) => (economy ? [{ ...side, economy }] : []));
  const values = sides.map(({ economy }) => economy.time.map((_, at) => value(economy, at)));
  const highest = Math.max(1, ...values.map((own) => Math.max(...own)));
  const lines = sides.map(({ economy, token }, i) => {
    const points = economy.time.map(
      (time, at) => `${time},${0.97 - (0.92 * values[i][at]) / highest}`,
    );
    return drawn("polyline", { class: token, points: points.join(" ") });
  });
  const plot = make("div", "curve-plot", timeAxis(clock, ...lines));
  scrubbable(plot, clock);
  const readouts = sides.map(({ token, name }) =>
    Object.assign(make("span", `who ${token}`), { title: name }),
  );
  const heading = make("h2", "", title);
  heading.title = `${hint}, at the game’s last sample. It takes one about every 7 seconds.`;
  return {
    element: make("div", "curve", make("div", "curve-head", heading, ...readouts), plot),
    show(/** @type {number} */ time) {
      sides.forEach(({ economy }, i) => {
        const at = Math.max(0, lastUpTo(economy.time, time));
        setText(readouts[i], text?.(economy, at) ?? grouped(values[i][at]));
      });
    },
  };
}

/** @typedef {{ name: string, count: number, progress?: number }} Row */

/**
 * @param {Scene} scene
 * @param {Side} side
 * @param {number} time
 * @returns {Row[]}
 */
function armyOf(scene, side, time) {
  const army = scene
    .things(time)
    .filter((t) => t.player?.number === side.player && t.type.role === "army" && t.progress === 1);
  return tally(army).map(([name, count]) => ({ name, count }));
}

/**
 * With the progress of the one that is furthest along.
 * @param {Side} side
 * @param {number} time
 */
function makingOf(side, time) {
  /** @type {Map<string, Row>} */
  const rows = new Map();
  for (const { name, start, end, count } of side.making) {
    if (start > time || end <= time) continue;
    const row = rows.get(name) ?? { name, count: 0, progress: (time - start) / (end - start) };
    rows.set(name, { ...row, count: row.count + count });
  }
  return [...rows.values()];
}

/**
 * @param {string} title
 * @param {Side[]} sides
 * @param {(side: Side, time: number) => Row[]} rowsOf
 */
function listOf(title, sides, rowsOf) {
  const lists = sides.map(({ token, name }) =>
    Object.assign(make("ul", token), { ariaLabel: `${title}: ${name}` }),
  );
  const columns = sides.map(({ token, name }, i) =>
    make("div", "", make("span", `who ${token}`, name), lists[i]),
  );
  return {
    element: make("div", "tally", make("h2", "", title), ...columns),
    show(/** @type {number} */ time) {
      sides.forEach((side, i) => {
        const [rows, items] = [rowsOf(side, time), lists[i].children];
        while (items.length > rows.length) items[rows.length].remove();
        rows.forEach(({ name, count, progress }, place) => {
          const item = /** @type {HTMLElement} */ (
            items[place] ??
              lists[i].appendChild(make("li", "", make("b", ""), " ", make("span", "")))
          );
          setText(item.children[0], `${count}`);
          setText(item.children[1], name);
          if (progress !== undefined)
            item.style.backgroundSize = `${Math.round(100 * progress)}% 2px`;
        });
      });
    },
  };
}

/**
 * For the scrubber: by how much one of two teams leads in army value. The first team is up.
 * @param {Side[]} sides
 */
export function leadOf(sides) {
  const teams = [...new Set(sides.map((side) => side.team))];
  const [times] = sides.map((side) => side.economy?.time ?? []).sort((a, b) => b.length - a.length);
  if (teams.length !== 2 || !times.length) return [];
  const leads = times.map((time) =>
    sides.reduce((lead, { economy, team }) => {
      const value = economy?.army_value[lastUpTo(economy.time, time)] ?? 0;
      return team === teams[0] ? lead + value : lead - value;
    }, 0),
  );
  const widest = Math.max(1000, ...leads.map(Math.abs));
  return teams.map((team, second) => {
    const own = leads.map((lead) => (second ? Math.min(lead, 0) : Math.max(lead, 0)));
    const points = times.map((time, at) => `${time},${0.5 - (0.48 * own[at]) / widest}`);
    const token = sides.find((side) => side.team === team)?.token;
    const area = `0,0.5 ${points.join(" ")} ${times.at(-1)},0.5`;
    return drawn("polygon", { class: `lead ${token}`, points: area });
  });
}

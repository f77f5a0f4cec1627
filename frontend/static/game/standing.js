// How each player stands at the clock's time: curves, army, upgrades and what is being made.

import { make, setText } from "../editor/view/dom.js";
import { throttled } from "./clock.js";
import { drawn } from "./elements.js";
import { shadeOf } from "./glyphs.js";
import { tally } from "./groups.js";
import { lastUpTo } from "./scene.js";
import { axisHeight, scrubbable, timeAxis } from "./transport.js";

/** @import { Clock } from "./clock.js" */
/** @import { Scene, Thing, UnitType } from "./scene.js" */
/**
 * @typedef {Record<"time" | "workers" | "army_value" | "mineral_income" | "gas_income"
 *   | "minerals" | "gas" | "supply_used" | "supply_cap", number[]>} Economy
 * @typedef {{ name: string, kind: string, start: number, end: number, count: number }} Making
 * @typedef {object} Benchmarks What players a level above have.
 * @property {string} level
 * @property {number[]} time
 * @property {Record<string, Record<"low" | "typical" | "high", number[]> | undefined>} measures
 * @typedef {object} Side
 * @property {number} player
 * @property {string} name
 * @property {string} token
 * @property {boolean} own Whether it is the reader.
 * @property {string} result
 * @property {Economy | null} economy
 * @property {Benchmarks | null} benchmarks
 * @property {Making[]} making
 * @typedef {object} Curve
 * @property {string} title
 * @property {string} hint
 * @property {(economy: Economy, at: number) => number} value
 * @property {(economy: Economy, at: number) => string} [text]
 * @property {(army: Thing[]) => number} [exact] In place of the last sample.
 * @property {string} [measure] Its name among the benchmarks.
 */

const grouped = new Intl.NumberFormat("en").format;
// More often than this, numbers could not be read, and the layout would slow the map down.
const PAUSE_MS = 120;

/** @type {Curve[]} */
const CURVES = [
  { title: "Workers", hint: "Alive", value: (e, at) => e.workers[at], measure: "workers" },
  {
    title: "Army value",
    hint: "Minerals plus gas, of the units in the Army list",
    value: (e, at) => e.army_value[at],
    exact: (army) => army.reduce((sum, { type }) => sum + type.value, 0),
    measure: "army",
  },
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
    measure: "supply",
  },
];

/**
 * @param {HTMLElement} element
 * @param {Side[]} sides
 * @param {Scene} scene
 * @param {Clock} clock
 */
export function showStanding(element, sides, scene, clock) {
  const curves = CURVES.map((curve) => curveOf(curve, sides, scene, clock));
  const parts = [
    ...curves,
    listOf("Army", sides, (side, time) => rowsOf(armyOf(scene, side, time))),
    listOf("Upgrades", sides, upgradesOf),
    listOf("Being made", sides, makingOf),
  ];
  const [plots, lists] = [curves, parts.slice(curves.length)].map((some) =>
    some.map((part) => part.element),
  );
  element.replaceChildren(...plots, ...bandChooser(element, sides), ...lists);
  clock.listen(throttled(PAUSE_MS, () => parts.forEach((part) => part.show(clock.time))));
}

/**
 * The control that chooses whose benchmark band the curves show: at first the reader's or loser's.
 * @param {HTMLElement} element Its `data-band` gets that player's token.
 * @param {Side[]} all
 */
function bandChooser(element, all) {
  const sides = all.filter((side) => side.benchmarks?.time.length);
  if (!sides.length) return [];
  const choice = make(
    "select",
    "",
    ...sides.map(({ name, player }) => new Option(name, `${player}`)),
  );
  const level = make("span", "");
  const show = (/** @type {string | undefined} */ player) => {
    const side = sides.find((one) => `${one.player}` === player);
    if (!side) return;
    [choice.value, element.dataset.band] = [`${side.player}`, side.token];
    setText(level, `${side.benchmarks?.level}: the middle 80%`);
  };
  choice.addEventListener("change", () => show(choice.value));
  document.addEventListener("click", ({ target }) =>
    show(/** @type {Element} */ (target).closest(".event")?.getAttribute("data-player") ?? ""),
  );
  const first = sides.find((side) => side.own) ?? sides.find((side) => side.result !== "win");
  show(`${(first ?? sides[0]).player}`);
  return [make("p", "band-choice", make("label", "", "Band for ", choice), " ", level)];
}

/**
 * @param {Curve} curve
 * @param {Side[]} all
 * @param {Scene} scene
 * @param {Clock} clock
 */
function curveOf({ title, hint, value, text, exact, measure = "" }, all, scene, clock) {
  const sides = all.flatMap(({ economy, ...side }) => (economy ? [{ ...side, economy }] : []));
  const values = sides.map(({ economy }) => economy.time.map((_, at) => value(economy, at)));
  const highs = sides.map(({ benchmarks }) => benchmarks?.measures[measure]?.high ?? []);
  const highest = Math.max(1, ...[...values, ...highs].map((own) => Math.max(...own)));
  const points = (/** @type {number[]} */ times, /** @type {number[]} */ heights) =>
    times.map(
      (time, at) => `${time},${axisHeight(clock) * (0.97 - (0.92 * heights[at]) / highest)}`,
    );
  const bands = sides.flatMap(({ benchmarks, token }) => {
    const band = benchmarks?.measures[measure];
    if (!benchmarks || !band) return [];
    const [low, high] = [band.low, band.high].map((edge) => points(benchmarks.time, edge));
    return [
      drawn("polygon", { class: `level ${token}`, points: [...low, ...high.reverse()].join(" ") }),
    ];
  });
  const lines = sides.map(({ economy, token }, i) =>
    drawn("polyline", { class: token, points: points(economy.time, values[i]).join(" ") }),
  );
  const plot = make("div", "curve-plot", timeAxis(clock, ...bands, ...lines));
  scrubbable(plot, clock);
  const readouts = sides.map(({ token, name }) =>
    Object.assign(make("span", `who ${token}`), { title: name }),
  );
  const heading = make("h2", "", title);
  const sampled = ", at the game’s last sample. It takes one about every 7 seconds.";
  heading.title = exact ? hint : hint + sampled;
  return {
    element: make("div", "curve", make("div", "curve-head", heading, ...readouts), plot),
    show(/** @type {number} */ time) {
      sides.forEach((side, i) => {
        const at = Math.max(0, lastUpTo(side.economy.time, time + 0.05));
        const now = exact?.(armyOf(scene, side, time)) ?? values[i][at];
        setText(readouts[i], text?.(side.economy, at) ?? grouped(now));
      });
    },
  };
}

/** @typedef {{ name: string, count: number | string, progress?: number, type?: UnitType }} Row */

/**
 * @param {Scene} scene
 * @param {Side} side
 * @param {number} time
 */
const armyOf = (scene, side, time) =>
  scene
    .things(time)
    .filter((t) => t.player?.number === side.player && t.type.role === "army" && t.progress === 1);

/**
 * @param {Thing[]} army
 * @returns {Row[]}
 */
const rowsOf = (army) =>
  tally(army).map(([name, count]) => ({
    name,
    count,
    type: army.find((thing) => thing.type.name === name)?.type,
  }));

/**
 * The finished upgrades: first the highest level of each kind, then the rest as they came.
 * @param {Side} side
 * @param {number} time
 */
function upgradesOf(side, time) {
  /** @type {Map<string, Row>[]} */
  const [levels, others] = [new Map(), new Map()];
  for (const made of side.making) {
    if (made.end > time || made.kind === "train") continue;
    const [name, level] = made.name.split(" Level ");
    if (level) levels.set(name, { name, count: `+${level}` });
    else if (made.kind === "research") others.set(name, { name, count: "✓" });
  }
  return [...levels.values(), ...others.values()];
}

/**
 * What is being made, each name with the progress of the one that is furthest along.
 * @param {Side} side
 * @param {number} time
 */
function makingOf(side, time) {
  /** @type {Map<string, Row & { count: number }>} */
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
 * @param {(side: Side, time: number) => Row[]} rowsAt
 */
function listOf(title, sides, rowsAt) {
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
        const [rows, items] = [rowsAt(side, time), lists[i].children];
        while (items.length > rows.length) items[rows.length].remove();
        rows.forEach(({ name, count, progress, type }, place) => {
          const item = /** @type {HTMLElement} */ (
            items[place] ??
              lists[i].appendChild(make("li", "", make("b", ""), " ", make("span", "")))
          );
          setText(item.children[0], `${count}`);
          setText(item.children[1], name);
          if (type && item.dataset.short !== type.short) {
            [item.dataset.short, item.className] = [type.short, shadeOf(type)];
          }
          if (progress !== undefined)
            item.style.backgroundSize = `${Math.round(100 * progress)}% 2px`;
        });
      });
    },
  };
}

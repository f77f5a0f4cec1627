// The win chance: its curve on the timeline, what it is made of, and what changed it.

import { make, setText } from "../editor/view/dom.js";
import { clockText } from "./clock.js";
import { drawn } from "./elements.js";
import { lastUpTo } from "./scene.js";
import { axisHeight } from "./transport.js";

/** @import { Clock } from "./clock.js" */
/** @import { Side } from "./standing.js" */
/** @import { Transport } from "./transport.js" */
/**
 * @typedef {object} Chance The first player's. The causes add up to the chance less a half.
 * @property {number[]} time
 * @property {number[]} chance
 * @property {Record<string, number[]>} causes
 */

/** The change under the pointer is over so many samples: about half a minute. */
const CHANGE_SAMPLES = 4;
/** @type {Record<string, string>} */
const CAUSES = {
  economy: "Workers, bases, income and spending",
  army: "The army, what makes it, and losses",
  tech: "Tech buildings and upgrades",
  position: "Where the armies were sent",
};

const points = (/** @type {number} */ share) => Math.round(100 * share);
const signed = (/** @type {number} */ share) =>
  `${points(share) < 0 ? "−" : "+"}${Math.abs(points(share))}`;
const sampleAt = (/** @type {Chance} */ chance, /** @type {number} */ time) =>
  Math.max(0, lastUpTo(chance.time, time + 0.05));
const downwards = (/** @type {number} */ share) => 0.5 - 0.88 * (share - 0.5);

/**
 * How far down the timeline the curve is at a time, from 0 to 1.
 * @param {Chance} chance
 * @param {number} time
 */
export function heightAt(chance, time) {
  const at = sampleAt(chance, time);
  const next = Math.min(at + 1, chance.time.length - 1);
  const share = next > at ? (time - chance.time[at]) / (chance.time[next] - chance.time[at]) : 0;
  return downwards(chance.chance[at] + share * (chance.chance[next] - chance.chance[at]));
}

/**
 * @param {Chance} chance
 * @param {Side[]} sides
 * @param {Transport} transport
 */
export function showChance(chance, sides, { backdrop, scrubber, controls, clock }) {
  const height = axisHeight(clock);
  const even = height / 2;
  const corners = chance.time.map((time, at) => `${time},${height * downwards(chance.chance[at])}`);
  const line = corners.join(" ");
  const area = `0,${even} ${line} ${chance.time.at(-1)},${even}`;
  sides.forEach(({ token, name }, second) => {
    // An inner drawing clips to its half.
    const half = { y: second * even, width: clock.seconds, height: even };
    const viewBox = `0 ${half.y} ${clock.seconds} ${even}`;
    const shape = drawn("polygon", { class: `ahead ${token}`, points: area });
    backdrop.append(drawn("svg", { ...half, viewBox }, shape));
    scrubber.append(make("span", `ahead-title ${token}`, `${name} ahead`));
  });
  backdrop.append(
    drawn("line", { class: "even", x2: clock.seconds, y1: even, y2: even }),
    drawn("polyline", { class: "chance", points: line }),
  );
  for (const link of document.querySelectorAll(".moment:not([data-minor])")) {
    const { time, end, player } = /** @type {HTMLElement} */ (link).dataset;
    // What happened by its end shows at the sample after.
    const last = lastUpTo(chance.time, Number(end) - 0.05) + 1;
    const first = sampleAt(chance, Number(time));
    const start = `${time},${height * heightAt(chance, Number(time))}`;
    const fall = [start, ...corners.slice(first + 1, last + 1)].join(" ");
    const token = sides.find((side) => `${side.player}` === player)?.token;
    backdrop.append(drawn("polyline", { class: `chance fall ${token}`, points: fall }));
  }
  controls.append(readout(chance, sides, clock));
  showChangeTip(chance, sides, scrubber, clock);
}

/**
 * Both chances at the clock's time, and whom each cause favours by how many points.
 * @param {Chance} chance
 * @param {Side[]} sides
 * @param {Clock} clock
 */
function readout(chance, sides, clock) {
  const shares = sides.map(({ token, name }) =>
    Object.assign(make("span", `who ${token}`), { title: name }),
  );
  const causes = Object.keys(chance.causes).map((name) => ({ name, value: make("span", "") }));
  const parts = causes.map(({ name, value }) =>
    Object.assign(make("span", "cause", `${name} `, value), {
      title: `${CAUSES[name]}: the points of win chance that this has added so far, and for whom`,
    }),
  );
  let shown = -1;
  clock.listen((time) => {
    if (shown === (shown = sampleAt(chance, time))) return;
    // Nothing is certain while the game goes on.
    const first = Math.max(1, Math.min(points(chance.chance[shown]), 99));
    shares.forEach((share, second) => setText(share, `${second ? 100 - first : first}%`));
    for (const { name, value } of causes) {
      const part = points(chance.causes[name][shown]);
      value.className = part ? `who ${sides[Number(part < 0)].token}` : "";
      setText(value, part ? `+${Math.abs(part)}` : "even");
    }
  });
  const odds = make("span", "odds", "Win chance ", ...shares);
  return make("span", "chance-readout", odds, make("span", "causes", ...parts));
}

/**
 * Show, under the pointer, how the win chance changed there and why.
 * @param {Chance} chance
 * @param {Side[]} sides
 * @param {HTMLElement} scrubber
 * @param {Clock} clock
 */
function showChangeTip(chance, sides, scrubber, clock) {
  const tip = Object.assign(make("div", "change"), { hidden: true });
  scrubber.after(tip);
  scrubber.addEventListener("pointerleave", () => (tip.hidden = true));
  scrubber.addEventListener("pointermove", (event) => {
    tip.hidden = /** @type {Element} */ (event.target).matches(".pin");
    const { left, width } = scrubber.getBoundingClientRect();
    const share = Math.max(0, Math.min((event.clientX - left) / width, 1));
    const from = Math.max(0, sampleAt(chance, share * clock.seconds) - CHANGE_SAMPLES / 2 + 1);
    const to = Math.min(from + CHANGE_SAMPLES, chance.time.length - 1);
    const sign = chance.chance[to] < chance.chance[from] ? -1 : 1;
    const gain = (/** @type {number[]} */ values) => sign * (values[to] - values[from]);
    const causes = Object.entries(chance.causes)
      .filter(([, values]) => points(gain(values)))
      .sort(([, a], [, b]) => gain(b) - gain(a))
      .map(([name, values]) => `${name} ${signed(gain(values))}`);
    const who = `${sides[Number(sign < 0)].name} ${signed(gain(chance.chance))}%`;
    const when = `${clockText(chance.time[from])}–${clockText(chance.time[to])}`;
    const what = points(gain(chance.chance)) ? `${who}\n${causes.join(", ")}` : "no change";
    setText(tip, `${when}: ${what}`);
    const [x, y] = [scrubber.offsetLeft + share * width, scrubber.offsetTop - 4];
    tip.style.translate = `calc(${x}px - ${100 * share}%) calc(${y}px - 100%)`;
  });
}

// Units that stand together, and what to call them: the map's captions.

/** @import { Player, Thing, UnitType } from "./scene.js" */
/**
 * @typedef {object} Group
 * @property {Player} player
 * @property {Thing[]} things
 * @property {Thing[]} passengers Those inside any of them.
 * @property {number} x
 * @property {number} y
 * @property {number} radius
 * @property {number} value
 * @property {boolean} away Whether it is far from its owner's bases.
 */

const REACH = 9;
const HOME = 20;
const ENEMY_BASE = 26;
const SPREADING_ROUNDS = 5;
const GOLDEN_ANGLE = 2.39996;

/**
 * Names with their numbers, the dearest first.
 * @param {{ type: UnitType }[]} things
 * @returns {[string, number][]}
 */
export function tally(things) {
  /** @type {Map<string, { count: number, value: number }>} */
  const found = new Map();
  for (const { type } of things) {
    const entry = found.get(type.name) ?? { count: 0, value: 0 };
    entry.count += 1;
    entry.value += type.value;
    found.set(type.name, entry);
  }
  return [...found]
    .sort(([a, one], [b, other]) => other.value - one.value || a.localeCompare(b))
    .map(([name, { count }]) => [name, count]);
}

/**
 * Such as "2 Medivac, 16 Marine +3".
 * @param {{ type: UnitType }[]} things
 * @param {number} most Names.
 */
export function listed(things, most) {
  const names = tally(things);
  const rest = names.slice(most).reduce((sum, [, count]) => sum + count, 0);
  const first = names.slice(0, most).map(([name, n]) => (n > 1 ? `${n} ${name}` : name));
  return first.join(", ") + (rest ? ` +${rest}` : "");
}

/**
 * A group's caption, such as "2 Medivac" and, as a second line, "aboard: 16 Marine".
 * @param {Group} group
 * @param {number} most Names in a line.
 */
export function caption({ things, passengers }, most) {
  const where = things[0].type.building ? "inside" : "aboard";
  const carried = passengers.length ? [`${where}: ${listed(passengers, most)}`] : [];
  return [listed(things, most), ...carried];
}

/**
 * The groups worth a caption: armies, workers away from home, Overlords over an enemy's base, and
 * whatever has passengers. Those away from home come first, and then the dearest.
 * @param {Thing[]} things
 */
export function groupsOf(things) {
  const halls = things.filter((thing) => thing.type.role === "town_hall");
  const near = (/** @type {Thing} */ thing, /** @type {boolean} */ own) =>
    halls.some(
      (hall) =>
        (hall.player?.team === thing.player?.team) === own &&
        (hall.x - thing.x) ** 2 + (hall.y - thing.y) ** 2 < (own ? HOME : ENEMY_BASE) ** 2,
    );
  /** @type {Map<number, Thing[]>} */
  const carried = new Map();
  for (const thing of things.filter(({ carrier }) => carrier >= 0)) {
    carried.set(thing.carrier, [...(carried.get(thing.carrier) ?? []), thing]);
  }
  /** @type {Group[][]} */
  const [groups, manned] = [[], []];
  for (const thing of things) {
    const { player, type, x, y } = thing;
    if (!player || thing.carrier >= 0) continue;
    const told =
      carried.has(thing.unit) ||
      type.role === "army" ||
      type.role === "hallucination" ||
      (type.role === "worker" && !near(thing, true)) ||
      (type.role === "supply" && !type.building && near(thing, false));
    if (!told) continue;
    const passengers = carried.get(thing.unit) ?? [];
    const value = passengers.reduce((sum, one) => sum + one.type.value, type.value);
    const group = { player, things: [thing], passengers, x, y, radius: 0, value, away: true };
    if (type.building) manned.push(group);
    else join(groups, group);
  }
  // Two groups that began at an army's two ends have since grown towards each other.
  for (const group of groups.splice(0)) join(groups, group);
  groups.push(...manned);
  for (const group of groups) {
    const { things, x, y } = group;
    group.radius = Math.max(...things.map((thing) => Math.hypot(thing.x - x, thing.y - y)));
    group.away = !near({ ...things[0], x, y }, true);
  }
  const weight = (/** @type {Group} */ group) => (group.away ? 3 * group.value + 600 : group.value);
  return groups.sort((a, b) => weight(b) - weight(a));
}

/**
 * @param {Group[]} groups
 * @param {Group} newcomer It becomes part of a group within reach, or else one of its own.
 */
function join(groups, newcomer) {
  const { player, things, x, y } = newcomer;
  const reach = (/** @type {Group} */ one) => REACH + Math.sqrt(one.things.length + things.length);
  const group = groups.find(
    (one) => one.player === player && (one.x - x) ** 2 + (one.y - y) ** 2 < reach(one) ** 2,
  );
  if (!group) return void groups.push(newcomer);
  const share = things.length / group.things.push(...things);
  group.x += (x - group.x) * share;
  group.y += (y - group.y) * share;
  group.value += newcomer.value;
  group.passengers.push(...newcomer.passengers);
}

/**
 * Units under one order are estimated at one point. Nudges them apart, so that ten look like ten.
 * @param {Thing[]} crowd
 * @param {(type: UnitType) => number} radiusOf The room that each needs, in cells.
 * @param {boolean} close Whether their letters are to be read, so that not even a flyer may cover
 *   another.
 */
export function spread(crowd, radiusOf, close) {
  if (crowd.length < 2) return;
  // Each keeps a side of its own, or a crowd would churn from frame to frame.
  const spots = crowd.map((thing) => {
    const [angle, far] = [thing.unit * GOLDEN_ANGLE, Math.sqrt((thing.unit * 0.7549) % 1)];
    const [x, y] = [thing.x + far * Math.cos(angle), thing.y + far * Math.sin(angle)];
    return { thing, x, y, radius: radiusOf(thing.type), above: thing.type.flying && !close };
  });
  for (let round = 0; round < SPREADING_ROUNDS * (close ? 3 : 1); round++) {
    for (let i = 1; i < spots.length; i++) {
      for (let j = 0, a = spots[i]; j < i; j++) {
        const b = spots[j];
        const x = a.x - b.x;
        const y = a.y - b.y;
        const wanted = a.radius + b.radius;
        if (x * x + y * y >= wanted * wanted || a.above !== b.above) continue;
        const push = (close ? 0.5 : 0.3) * (wanted / (Math.sqrt(x * x + y * y) + 0.05) - 1);
        a.x += x * push;
        a.y += y * push;
        b.x -= x * push;
        b.y -= y * push;
      }
    }
  }
  for (const { thing, x, y } of spots) [thing.shownX, thing.shownY] = [x, y];
}

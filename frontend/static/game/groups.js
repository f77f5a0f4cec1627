// Units that stand together, and what to call them: the map's captions.

/** @import { Player, Thing } from "./scene.js" */
/**
 * @typedef {object} Group
 * @property {Player} player
 * @property {Thing[]} things
 * @property {number} x
 * @property {number} y
 * @property {number} radius
 * @property {number} value
 * @property {boolean} away Whether it is far from its owner's bases.
 */

const REACH = 9;
const HOME = 20;
const ENEMY_BASE = 26;
const MOST_NAMES = 3;

/**
 * Names with their numbers, the dearest first.
 * @param {Thing[]} things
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
 * Such as "2 Medivac", "carrying 16 Marine".
 * @param {Thing[]} things
 */
export function caption(things) {
  const listed = (/** @type {Thing[]} */ some) => {
    const names = tally(some);
    const rest = names.slice(MOST_NAMES).reduce((sum, [, count]) => sum + count, 0);
    const first = names.slice(0, MOST_NAMES).map(([name, n]) => (n > 1 ? `${n} ${name}` : name));
    return first.join(", ") + (rest ? ` +${rest}` : "");
  };
  const [outside, inside] = [false, true].map((aboard) =>
    listed(things.filter((thing) => thing.aboard === aboard)),
  );
  return [outside, inside && `${outside ? "carrying" : "inside:"} ${inside}`].filter(Boolean);
}

/**
 * Armies wherever they are, workers away from home, and Overlords over an enemy's base.
 * Those that matter most come first: what is away from home, and then the dearest.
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
  /** @type {Group[]} */
  const groups = [];
  for (const thing of things) {
    const { player, type, x, y } = thing;
    if (!player || type.building) continue;
    const told =
      type.role === "army" ||
      type.role === "hallucination" ||
      (type.role === "worker" && !near(thing, true)) ||
      (type.role === "supply" && near(thing, false));
    if (!told) continue;
    let group = groups.find(
      (one) =>
        one.player === player &&
        (one.x - x) ** 2 + (one.y - y) ** 2 < (REACH + Math.sqrt(one.things.length)) ** 2,
    );
    if (!group)
      groups.push((group = { player, things: [], x, y, radius: 0, value: 0, away: true }));
    const size = group.things.push(thing);
    group.x += (x - group.x) / size;
    group.y += (y - group.y) / size;
    group.value += type.value;
  }
  for (const group of groups) {
    const { things, x, y } = group;
    group.radius = Math.max(...things.map((thing) => Math.hypot(thing.x - x, thing.y - y)));
    group.away = !near({ ...things[0], x, y }, true);
  }
  const weight = (/** @type {Group} */ group) => (group.away ? 3 * group.value + 600 : group.value);
  return groups.sort((a, b) => weight(b) - weight(a));
}

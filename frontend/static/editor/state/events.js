// What happened in the game between one action and the next: losses on each side, and fights.

/** @import { Death, Scene } from "../../game/scene.js" */
/** @import { Actions } from "./actions.js" */

/**
 * Every death belongs to one row: the last action at or before it, or else the first.
 * @param {Scene} scene
 * @param {Actions} actions
 * @param {number} player Whose actions they are.
 * @param {number} action
 */
export function eventsAt(scene, actions, player, action) {
  // A little early, because a death in an action's own loop counts as after it.
  const from = action ? actions.seconds(action) - 1e-3 : -1;
  const to = action + 1 < actions.length ? actions.seconds(action + 1) - 1e-3 : Infinity;
  const teamOf = (/** @type {number} */ number) => scene.byNumber.get(number)?.team;
  const deaths = scene.deathsBetween(from, to);
  return {
    lost: listed(deaths.filter((death) => death.player === player)),
    enemyLost: listed(deaths.filter((death) => teamOf(death.player) !== teamOf(player))),
    fighting: scene.fights.some(({ start, end }) => start <= to && end > from),
    fightBegins: scene.fights.some(({ start }) => start > from && start <= to),
  };
}

/**
 * "Drone ×3, Queen", the most numerous first.
 * @param {Death[]} deaths
 */
function listed(deaths) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { name } of deaths) counts.set(name, (counts.get(name) ?? 0) + 1);
  const most = [...counts].sort((a, b) => b[1] - a[1]);
  return most.map(([name, count]) => (count > 1 ? `${name} ×${count}` : name)).join(", ");
}

// What stood where at any time of a game. `frontend/game/scene.py` writes the data and describes it.

/**
 * @typedef {object} UnitType
 * @property {string} name
 * @property {string} role Such as "worker", "army", "town_hall", "mineral" or "summoned".
 * @property {boolean} building
 * @property {boolean} flying
 * @property {number} size In cells.
 * @property {number} value
 * @property {string} short The letters on its symbol.
 *
 * @typedef {object} Player
 * @property {number} number
 * @property {string} name
 * @property {number} team
 * @property {number} colour From 1 to 8. Odd ones have round glyphs, and even ones pointed.
 * @property {string} token The design token of the colour.
 *
 * @typedef {{ loop: number[], x: number[], y: number[] }} Path
 * @typedef {{ start: number, end: number, x: number, y: number, radius: number }} Fight
 * @typedef {{ time: number, player: number, name: string, type: UnitType, x: number, y: number }} Death
 * @typedef {{ left: number, bottom: number, step: number, across: number, levels: number[] }} Ground
 *
 * @typedef {object} SceneData
 * @property {number} rate
 * @property {number} loops
 * @property {[number, number, number, number]} extent
 * @property {Omit<Player, "token">[]} players
 * @property {UnitType[]} types
 * @property {Record<"unit" | "type" | "player" | "start" | "done" | "end", number[]>} forms
 * @property {Path & { count: number[], carrier: number[] }} tracks
 * @property {Path & { player: number[], type: number[] }} deaths
 * @property {(Path & { player: number })[]} cameras
 * @property {Fight[]} fights
 * @property {Ground} ground
 *
 * @typedef {object} Thing A unit, building or resource at one time.
 * @property {number} unit
 * @property {UnitType} type
 * @property {Player | undefined} player
 * @property {number} x
 * @property {number} y
 * @property {number} progress Under 1 while it is being built or warped in.
 * @property {number} shownX Where it is drawn: a crowd is spread out.
 * @property {number} shownY
 * @property {number} carrier The `unit` of the transport or building that it is in, or -1.
 */

const PARTS_OF_A_CELL = 4;

/** @param {string} url */
export async function loadScene(url) {
  const answer = await fetch(url);
  if (!answer.ok) throw new Error(`The server answered ${answer.status}.`);
  return new Scene(await answer.json());
}

/** @param {string} packed A scene's JSON, gzipped and then in Base64. */
export async function unpackScene(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Scene(await new Response(stream).json());
}

/**
 * The last index from `low` and before `high` whose value is at most `limit`, or else `low - 1`.
 * @param {ArrayLike<number>} values In rising order.
 * @param {number} limit
 */
export function lastUpTo(values, limit, low = 0, high = values.length) {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** @param {number[]} steps */
function summed(steps, divisor = 1) {
  const values = new Float64Array(steps.length);
  for (let i = 0, total = 0; i < steps.length; i++) values[i] = (total += steps[i]) / divisor;
  return values;
}

/** @param {Path} path */
const unpacked = ({ loop, x, y }) => ({
  loop: summed(loop),
  x: summed(x, PARTS_OF_A_CELL),
  y: summed(y, PARTS_OF_A_CELL),
});

export class Scene {
  #forms;
  #tracks;
  #firstKnots;
  #carriers;
  #cameras;
  /** @type {{ time: number, things: Thing[] }} */
  #latest = { time: NaN, things: [] };

  /** @param {SceneData} data */
  constructor(data) {
    this.rate = data.rate;
    this.seconds = data.loops / data.rate;
    this.extent = data.extent;
    this.types = data.types;
    this.fights = data.fights;
    this.ground = data.ground;
    /** @type {Player[]} */
    this.players = data.players.map((player) => ({ ...player, token: `p${player.colour}` }));
    this.byNumber = new Map(this.players.map((player) => [player.number, player]));
    this.#forms = data.forms;
    this.#tracks = unpacked(data.tracks);
    this.#carriers = data.tracks.carrier;
    this.#firstKnots = summed([0, ...data.tracks.count]);
    this.#cameras = new Map(data.cameras.map((camera) => [camera.player, unpacked(camera)]));
    const died = unpacked(data.deaths);
    /** @type {Death[]} */
    this.deaths = data.deaths.player.map((player, i) => ({
      time: died.loop[i] / data.rate,
      player,
      name: data.types[data.deaths.type[i]].name,
      type: data.types[data.deaths.type[i]],
      x: died.x[i],
      y: died.y[i],
    }));
    this.deathTimes = this.deaths.map((death) => death.time);
  }

  /**
   * Everything that exists at a time, with what lies underneath first.
   * @param {number} time
   */
  things(time) {
    if (time === this.#latest.time) return this.#latest.things;
    const { unit, type, player, start, done, end } = this.#forms;
    // A time that was made from a loop must give that loop again.
    const loop = time * this.rate + 1e-6;
    const things = [];
    for (let i = 0; i < unit.length; i++) {
      if (start[i] > loop || end[i] <= loop) continue;
      const { x, y, carrier } = this.place(unit[i], time);
      things.push({
        unit: unit[i],
        type: this.types[type[i]],
        player: this.byNumber.get(player[i]),
        progress: loop >= done[i] ? 1 : (loop - start[i]) / (done[i] - start[i]),
        x,
        y,
        shownX: x,
        shownY: y,
        carrier,
      });
    }
    this.#latest = { time, things };
    return things;
  }

  /**
   * @param {number} unit
   * @param {number} time
   */
  place(unit, time) {
    const { loop, x, y } = this.#tracks;
    const [first, next] = [this.#firstKnots[unit], this.#firstKnots[unit + 1]];
    const from = Math.max(first, lastUpTo(loop, time * this.rate, first, next));
    const to = Math.min(from + 1, next - 1);
    const length = loop[to] - loop[from];
    const share = length > 0 ? Math.max(0, time * this.rate - loop[from]) / length : 0;
    return {
      x: x[from] + (x[to] - x[from]) * share,
      y: y[from] + (y[to] - y[from]) * share,
      carrier: this.#carriers[from],
    };
  }

  /**
   * The middle of a player's screen, or null where the replay has none.
   * @param {number} player
   * @param {number} time
   */
  camera(player, time) {
    const path = this.#cameras.get(player);
    const at = path ? lastUpTo(path.loop, time * this.rate) : -1;
    return path && at >= 0 ? { x: path.x[at], y: path.y[at] } : null;
  }

  /**
   * The losses after one time and up to another.
   * @param {number} from
   * @param {number} to
   */
  deathsBetween(from, to) {
    const after = (/** @type {number} */ time) => lastUpTo(this.deathTimes, time) + 1;
    return this.deaths.slice(after(from), after(to));
  }
}

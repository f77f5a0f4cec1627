// Counts active working time: the pauses between inputs, unless they are long enough to be a break.

const BREAK_MS = 60_000;

export class Stopwatch {
  /** @type {number | null} */
  #last = null;

  /** @param {number} seconds The time worked before. */
  constructor(seconds) {
    this.seconds = seconds;
  }

  /** @param {number} now In milliseconds. */
  input(now) {
    const pause = now - (this.#last ?? now);
    if (pause > 0 && pause <= BREAK_MS) this.seconds += pause / 1000;
    this.#last = now;
  }

  /** The person has left the page. */
  stop() {
    this.#last = null;
  }
}

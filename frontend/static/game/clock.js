// The one cursor in a game's time that the map, the curves and the lists all follow.

export const SPEEDS = [1, 2, 4, 8, 16];
// After a stall, such as a hidden tab, play goes on from where it was.
const LONGEST_FRAME_SECONDS = 0.25;
/** A time such as 5:03 is stored as the nearest loop, which may lie this far before it. */
export const HALF_A_LOOP = 0.5 / 22.4;

/**
 * As the game's clock shows it: "5:07", or "1:05:07".
 * @param {number} seconds
 */
export function clockText(seconds) {
  const whole = Math.floor(seconds + HALF_A_LOOP);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (/** @type {number} */ value) => String(value).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

/**
 * Seconds from "312.5", "5:12", "1:02:03" or "00:05:12.500"; null from anything else.
 * It reads what `parse_time` in annotations/times.py reads.
 * @param {string | null} text
 */
export function parseTime(text) {
  const plain = (text ?? "").normalize("NFKC").trim();
  const found = /^(?!\d+,\d{3}$)(\d{1,9}(?::[0-5]\d){0,2})(?:[.,](\d{0,20}))?$/.exec(plain);
  if (!found) return null;
  const whole = found[1].split(":").reduce((seconds, part) => seconds * 60 + Number(part), 0);
  return Number(`${whole}.${found[2] ?? ""}`);
}

/**
 * Runs at once, but at most once in so many milliseconds. A last call is never dropped.
 * @param {number} milliseconds
 * @param {() => void} run
 */
export function throttled(milliseconds, run) {
  let [resting, due] = [false, false];
  return function call() {
    due = resting;
    if (resting) return;
    resting = true;
    run();
    setTimeout(() => {
      resting = false;
      if (due) call();
    }, milliseconds);
  };
}

export class Clock {
  /** Seconds on the in-game clock. */
  time = 0;
  playing = false;
  speed = 4;
  /** @type {((time: number) => void)[]} */
  #listeners = [];
  #waiting = false;
  /** @type {number | null} */
  #lastFrame = null;

  /** @param {number} seconds The game's length. */
  constructor(seconds) {
    this.seconds = seconds;
  }

  /** @param {(time: number) => void} listener Called once a frame, when anything has changed. */
  listen(listener) {
    this.#listeners.push(listener);
    this.#announce();
  }

  /** @param {number} time */
  seek(time) {
    this.time = Math.max(0, Math.min(time, this.seconds));
    this.#announce();
  }

  play() {
    if (this.time >= this.seconds) this.time = 0;
    [this.playing, this.#lastFrame] = [true, null];
    this.#announce();
  }

  pause() {
    this.playing = false;
    this.#announce();
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.speed = speed;
    this.#announce();
  }

  #announce() {
    if (this.#waiting) return;
    this.#waiting = true;
    requestAnimationFrame((now) => {
      this.#waiting = false;
      if (this.playing) {
        const passed = Math.min((now - (this.#lastFrame ?? now)) / 1000, LONGEST_FRAME_SECONDS);
        this.#lastFrame = now;
        this.seek(this.time + passed * this.speed);
        this.playing = this.time < this.seconds;
      }
      for (const listener of this.#listeners) listener(this.time);
    });
  }
}

// The scrolling list of actions. Only the rows near the screen exist as elements.

import { clockText, HALF_A_LOOP } from "../../game/clock.js";
import { eventsAt } from "../state/events.js";
import { ROW_KEYS } from "../state/keys.js";
import { textsOf } from "../state/patches.js";
import { bisect, segmentAt } from "../state/segments.js";
import { call } from "./api.js";
import { Bands } from "./bands.js";
import { byId, Keyed, make, setAttribute } from "./dom.js";

/** @import { Range } from "../state/segments.js" */
/** @import { Page } from "./page.js" */

const ROW = 24;
const SPARE_ROWS = 10;
// Time for a new screen to be drawn, before work on rows that are out of sight.
const AFTER_JUMP_MS = 30;
// A row counts as looked at once it has stayed on the screen from one glance to the next.
const GLANCE_MS = 400;

export class List {
  element = byId("list");
  /** @type {{ action: number, lines: string[] } | null} The row whose raw actions show. */
  unfolded = null;
  /** @type {number | null} The first row that shows a key to go to it. */
  keysFrom = null;
  #rows = new Keyed(byId("rows"));
  #paintedTop = -Infinity;
  #paintedEnd = 0;
  // Read when they change, so that painting never has to wait for a layout.
  #top = 0;
  #height = 0;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.length = page.actions.length;
    this.bands = new Bands(page, this);
    byId("action-table").style.setProperty("--row", `${ROW}px`);
    byId("action-table").classList.toggle("hours", page.actions.seconds(this.length - 1) >= 3600);
    this.#resize();
    this.#height = this.element.clientHeight;
    this.element.addEventListener("scroll", () => {
      if (this.#top !== this.element.scrollTop) this.keysFrom = null;
      this.#top = this.element.scrollTop;
      page.repaint();
    });
    new ResizeObserver(([{ contentRect }]) => {
      this.#height = contentRect.height;
      page.repaint();
    }).observe(this.element);
    this.#watchWhatIsSeen();
  }

  /** @param {number} action */
  yOf(action) {
    const { unfolded } = this;
    return (action + (unfolded && action > unfolded.action ? unfolded.lines.length : 0)) * ROW;
  }

  /** @param {number} y */
  actionAt(y) {
    return bisect(this.length - 1, (action) => this.yOf(action + 1) > y);
  }

  /**
   * The rows that are on the screen, or all but a sliver of them.
   * @returns {Range}
   */
  get visible() {
    const last = this.actionAt(this.#top + this.#height - ROW * 0.75);
    return [Math.min(this.actionAt(this.#top + ROW * 0.75), last), last + 1];
  }

  /** @param {number} y */
  scrollTo(y) {
    this.element.scrollTop = y;
    this.#top = this.element.scrollTop;
  }

  /**
   * Bring the cursor on to the screen: by the least scrolling if it is near, else with context.
   * @param {number} margin Rows to keep between it and the edge.
   */
  reveal(margin) {
    const y = this.yOf(this.page.editor.cursor);
    const room = Math.min(margin * ROW, this.#height / 3);
    const wanted = Math.max(Math.min(this.#top, y - room), y + ROW + room - this.#height);
    if (wanted === this.#top) return;
    const far = Math.abs(wanted - this.#top) > 8 * ROW;
    this.scrollTo(far ? y - Math.floor(this.#height / 3 / ROW) * ROW : wanted);
  }

  /**
   * @param {1 | -1} step
   * @param {boolean} extend
   */
  turnPage(step, extend) {
    const rows = Math.max(1, Math.floor(this.#height / ROW) - 1) * step;
    this.scrollTo(this.#top + rows * ROW);
    this.page.editor.moveTo(this.page.editor.cursor + rows, extend);
  }

  /** @param {number} action */
  async toggleRaw(action) {
    const closing = this.unfolded?.action === action;
    this.#unfold(action, closing ? null : ["Loading…"]);
    if (closing) return;
    const url = this.page.data.urls.raw.replace(/0\/raw\/$/, `${action}/raw/`);
    const lines = await call("GET", url).then(
      /** @param {{ time: number, text: string }[]} rows */
      (rows) =>
        rows.map(
          ({ time, text }) =>
            `${clockText(time)}.${Math.floor((time + HALF_A_LOOP) * 10) % 10}   ${text}`,
        ),
      (failure) => [failure.message],
    );
    if (this.unfolded?.action === action) this.#unfold(action, lines);
  }

  /** Build the rows anew, as there is more to say in them. */
  rebuild() {
    this.#rows.show(new Map());
    this.page.paint();
  }

  paint() {
    const { editor, draft, labels, matches } = this.page;
    const [top, bottom] = this.visible;
    const [first, last] = this.#rowsToPaint(top, bottom);
    // The cursor's row always exists, because screen readers follow it.
    const actions = [editor.cursor, ...Array.from({ length: last - first }, (_, i) => first + i)];
    const rows = this.#rows.show(
      new Map(actions.map((action) => [action, () => this.#row(action)])),
    );

    const [start, end] = editor.anchor !== null || !editor.segment ? editor.target : [0, 0];
    const comments = textsOf(draft);
    for (const [action, row] of rows) {
      const chosen = action >= start && action < end;
      const match = matches[bisect(matches.length, (i) => matches[i] >= action)] === action;
      row.classList.toggle("cursor", action === editor.cursor);
      row.classList.toggle("chosen", chosen);
      row.classList.toggle("match", match);
      row.classList.toggle("commented", comments.has(action));
      setAttribute(row, "aria-selected", String(chosen || action === editor.cursor));
      setAttribute(row.children[3], "data-comment", comments.get(action)?.replace(/\s+/g, " "));
      setAttribute(row.children[0], "data-key", this.#keyFor(action, bottom));
      const segment = segmentAt(draft.segments, action);
      const said = segment && [
        labels.get(segment.label).name,
        segment.confirmed ? "confirmed" : "proposed",
        ...(segment.start === action ? ["start of segment"] : []),
      ];
      setAttribute(row, "aria-description", said?.join(", ") ?? "no label");
    }
    setAttribute(this.element, "aria-activedescendant", `action-${editor.cursor}`);
    this.bands.paint([first, last]);
  }

  /**
   * The screen's rows, some above, and the next screen's, so that turning the page builds none.
   * Those out of sight are added a few a frame, and not in the frame that shows a jump.
   * @param {number} top
   * @param {number} bottom
   * @returns {Range}
   */
  #rowsToPaint(top, bottom) {
    const moved = top - this.#paintedTop;
    const jumped = Math.abs(moved) > SPARE_ROWS;
    const built = jumped && moved < 0 ? 0 : this.#paintedEnd;
    const wanted = Math.min(this.length, bottom + (bottom - top) + 1);
    this.#paintedTop = top;
    this.#paintedEnd = Math.min(wanted, Math.max(bottom + 1, built + (jumped ? 0 : SPARE_ROWS)));
    if (jumped) setTimeout(() => this.page.repaint(), AFTER_JUMP_MS);
    else if (this.#paintedEnd < wanted) this.page.repaint();
    return [Math.max(0, top - (jumped ? 1 : SPARE_ROWS)), this.#paintedEnd];
  }

  /**
   * @param {number} action
   * @param {number} bottom
   */
  #keyFor(action, bottom) {
    if (this.keysFrom === null || action >= bottom) return undefined;
    return ROW_KEYS[action - this.keysFrom]?.replace("Shift+", "⇧").toUpperCase();
  }

  /** @param {number} action */
  #row(action) {
    const { actions } = this.page;
    const row = make(
      "div",
      `action ${actions.role(action)}`,
      make("span", "number", String(action)),
      make("span", "time", clockText(actions.seconds(action))),
      make("span", "text", actions.text(action)),
      make("span", "selected", actions.selected(action)),
      make("span", "raw", String(actions.columns.raw[action])),
    );
    row.id = `action-${action}`;
    row.role = "option";
    row.ariaPosInSet = String(action + 1);
    row.ariaSetSize = String(this.length);
    row.style.top = `${this.yOf(action)}px`;
    this.#markEvents(row, action);
    if (this.unfolded?.action === action) {
      row.classList.add("unfolded");
      row.append(
        make("div", "behind", ...this.unfolded.lines.map((line) => make("div", "", line))),
      );
    }
    return row;
  }

  /**
   * @param {HTMLElement} row
   * @param {number} action
   */
  #markEvents(row, action) {
    const { scene, actions, data } = this.page;
    if (!scene) return;
    const { lost, enemyLost, fighting, fightBegins } = eventsAt(
      scene,
      actions,
      data.player,
      action,
    );
    row.classList.toggle("fighting", fighting);
    const marks = [
      ...(fightBegins ? [make("span", "fight", "Fight")] : []),
      ...(lost ? [make("span", "lost", `Lost ${lost}`)] : []),
      ...(enemyLost ? [make("span", "enemy-lost", `Enemy lost ${enemyLost}`)] : []),
    ];
    if (marks.length) row.append(make("span", "events", ...marks));
  }

  /**
   * @param {number} action
   * @param {string[] | null} lines
   */
  #unfold(action, lines) {
    const onScreen = this.yOf(action) - this.#top;
    this.unfolded = lines && { action, lines };
    this.#rows.show(new Map());
    this.#resize();
    this.scrollTo(this.yOf(action) - onScreen);
    this.page.paint();
  }

  #resize() {
    byId("rows").style.height = `${this.yOf(this.length) + ROW}px`;
  }

  #watchWhatIsSeen() {
    let before = [0, 0];
    setInterval(() => {
      const now = document.hidden || document.querySelector("dialog[open]") ? [0, 0] : this.visible;
      const [start, end] = [Math.max(before[0], now[0]), Math.min(before[1], now[1])];
      if (start < end && this.page.review.see([start, end])) this.page.repaint();
      before = now;
    }, GLANCE_MS);
  }
}

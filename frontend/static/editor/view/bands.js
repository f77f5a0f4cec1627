// The coloured bands behind the rows: the draft's segments, its gaps, and the sides beside them.

import { confidenceText, isUnsure } from "../state/confidence.js";
import { overlapping, segmentAt } from "../state/segments.js";
import { button, byId, coloured, Keyed, make } from "./dom.js";

/** @import { Range, Segment } from "../state/segments.js" */
/** @import { List } from "./list.js" */
/** @import { Side } from "./copy.js" */
/** @import { Page } from "./page.js" */

/** @typedef {{ range: Range, classes: string, name: string, note: string, colour: string, side?: number }} Look */

export class Bands {
  #bands = new Keyed(byId("bands"));
  #heads = "";

  /**
   * @param {Page} page
   * @param {List} list
   */
  constructor(page, list) {
    this.page = page;
    this.list = list;
  }

  /** @param {Range} rows */
  paint(rows) {
    const looks = [
      ...this.#own(rows),
      ...this.page.sides.flatMap((s, i) => this.#side(s, i, rows)),
    ];
    const wanted = new Map();
    for (const look of looks) {
      const [top, bottom] = look.range.map((action) => this.list.yOf(action));
      wanted.set(JSON.stringify([look, top, bottom]), () => band(look, top, bottom));
    }
    this.#bands.show(wanted);
    this.#paintHeads();
  }

  /**
   * @param {Range} rows
   * @returns {Generator<Look>}
   */
  *#own([first, last]) {
    const { editor, labels } = this.page;
    const similar = editor.similar.filter(({ range }) => range[1] > first && range[0] < last);
    for (let action = first; action < last;) {
      const range = editor.blockOf(action);
      const segment = segmentAt(editor.segments, action);
      const disputed = Boolean(editor.disputeAt(action));
      action = range[1];
      if (!segment) {
        const [classes, name] = disputed ? ["gap disputed", "Disputed"] : ["gap", "No label"];
        yield { range, classes, name, note: "", colour: "" };
        continue;
      }
      const alike = similar.some(({ range: [start, end] }) => start < range[1] && end > range[0]);
      const classes = [
        segment.confirmed ? "confirmed" : "proposed",
        segment === editor.segment ? "current" : "",
        alike ? "similar" : "",
        !segment.confirmed && (disputed || isUnsure(segment.confidence)) ? "unsure" : "",
      ];
      const { name, colour } = labels.get(segment.label);
      const note = alike ? "similar" : this.#note(segment, disputed);
      yield { range, classes: classes.join(" "), name, note, colour };
    }
  }

  /**
   * @param {Segment} segment
   * @param {boolean} disputed
   */
  #note({ confirmed, confidence }, disputed) {
    if (confirmed) return "✓";
    if (this.page.adjudicating) return disputed ? "disputed" : "agreed";
    return confidenceText(confidence, this.page.data.annotation.started_from);
  }

  /**
   * A side's segments are dimmed where all sides agree.
   * @param {Side} side
   * @param {number} index
   * @param {Range} rows
   * @returns {Look[]}
   */
  #side(side, index, rows) {
    const { draft, labels, sides } = this.page;
    const others = side.earlier ? [draft] : sides.filter((other) => !other.earlier);
    return overlapping(side.segments, rows).map((segment) => {
      const alike = others.every(({ segments }) => this.page.copy.holds(segments, segment));
      const { name, colour } = labels.get(segment.label);
      const { start, end } = segment;
      const note = side.comments.some(({ action }) => action >= start && action < end) ? "✎" : "";
      const classes = `side ${alike ? "alike" : "confirmed"}${side.earlier ? " earlier" : ""}`;
      return { range: [start, end], classes, name, note, colour, side: index };
    });
  }

  #paintHeads() {
    const { page } = this;
    const keys = page.sideKeys;
    const state = JSON.stringify([page.sides.map(({ name }) => name), keys]);
    if (state === this.#heads) return;
    this.#heads = state;
    byId("action-table").style.setProperty("--sides", String(page.sides.length));
    document.body.classList.toggle("comparing", page.sides.length > 0);
    const heads = page.sides.map((side, i) => {
      const key = keys[i] ? [make("kbd", "", keys[i].toUpperCase())] : [];
      const pick = make("button", "quiet small", ...key, make("span", "", side.name));
      pick.dataset.side = String(i);
      pick.title = `Take the segments of ${side.name} here`;
      if (!side.earlier) return make("span", "", pick);
      const close = button("quiet small", () => this.#close(), "✕");
      close.ariaLabel = "Stop comparing";
      return make("span", "", pick, close);
    });
    byId("lane-heads").replaceChildren(...heads);
  }

  #close() {
    this.page.stopComparing();
    this.list.element.focus();
    this.page.repaint();
  }
}

/**
 * @param {Look} look
 * @param {number} top
 * @param {number} bottom
 */
function band({ range, classes, name, note, colour, side }, top, bottom) {
  const caption = make("div", "caption", make("span", "name", name), make("span", "note", note));
  const tag = make("div", "tag", caption);
  const element = coloured(make("div", `band ${classes}`, tag), colour);
  element.style.top = `${top}px`;
  element.style.height = `${bottom - top}px`;
  element.dataset.start = String(range[0]);
  if (side !== undefined) {
    element.dataset.lane = String(side);
    element.style.setProperty("--index", String(side));
  } else if (range[0] > 0) tag.append(make("div", "grip"));
  return element;
}

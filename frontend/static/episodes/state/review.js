// What is left to decide in a game, in the order of its time: proposals, tags and disputes.

import { timed } from "./episodes.js";
import { tagOf } from "./editor.js";

/** @import { Range, Segments } from "../../editor/state/segments.js" */
/** @import { Place, Sheet, Editor } from "./editor.js" */

/** @typedef {Sheet & { disputes: Range[], sides: { segments: Segments }[] }} Disputed */

/** @template {Disputed} S */
export class Review {
  /** @type {Place<S> | undefined} The last place that was stepped to, as it was then. */
  #visited;

  /**
   * @param {Editor<S>} editor
   * @param {boolean} adjudicating
   * @param {string[]} settled The disputes that were decided by leaving them empty.
   */
  constructor(editor, adjudicating, settled = []) {
    this.editor = editor;
    this.adjudicating = adjudicating;
    this.settled = new Set(settled);
    this.disputes = this.#sorted(editor.sheets.flatMap(disputesOf));
  }

  /** Every episode, then every tag. */
  get all() {
    return this.#sorted(
      this.editor.sheets.flatMap((sheet) =>
        sheet.tag ? [tagOf(sheet)] : timed(sheet.draft.segments).map((e) => ({ ...e, sheet })),
      ),
    );
  }

  get open() {
    return (this.adjudicating ? this.disputes : this.all).filter((place) => this.#isOpen(place));
  }

  /**
   * The dispute that a place is part of.
   * @param {Place<S> | null} place
   */
  disputeAt(place) {
    if (!place) return undefined;
    const { sheet, start, end, label } = place;
    const here = [{ start, end, label, confidence: null, confirmed: true }];
    return this.disputes.find((one) => one.sheet === sheet && this.editor.inside(one, here).length);
  }

  /** Note that the selected place was decided. An empty draft cannot say that by itself. */
  settle() {
    const dispute = this.disputeAt(this.editor.place);
    if (dispute && !this.editor.inside(dispute).length) this.settled.add(nameOf(dispute));
  }

  /**
   * Select the next or previous of some places: from the selected one, or else from a time.
   * @param {Place<S>[]} places
   * @param {1 | -1} step
   * @param {number} loop
   * @returns {Place<S> | undefined} After the last comes the first.
   */
  step(places, step, loop) {
    const { place } = this.editor;
    const ordered = step > 0 ? places : places.toReversed();
    const beyond = ordered.find((other) =>
      place ? this.#order(other, place) * step > 0 : (timeOf(other) - loop) * step >= 0,
    );
    const found = beyond ?? ordered.at(0);
    if (found) this.editor.select((this.#visited = found));
    return found;
  }

  /**
   * Select the next open place. Mending the selected one, as by a later start, passes none over.
   * @param {number} loop
   */
  advance(loop) {
    const [{ place }, was] = [this.editor, this.#visited];
    if (was && was.sheet === place?.sheet && was.start < place.end && place.start < was.end) {
      this.editor.select(was);
    }
    const found = this.step(this.open, 1, loop);
    if (!found) this.editor.select(place);
    return found;
  }

  /** @param {Place<S>} place */
  #isOpen(place) {
    const held = this.editor.inside(place);
    if (held.length) return held.some(({ confirmed }) => !confirmed);
    return place.sheet.tag || !this.settled.has(nameOf(place));
  }

  /** @param {Place<S>[]} places */
  #sorted(places) {
    return places.sort((a, b) => this.#order(a, b));
  }

  /** @type {(a: Place<S>, b: Place<S>) => number} */
  #order(a, b) {
    const { sheets } = this.editor;
    const bySheet = sheets.indexOf(a.sheet) - sheets.indexOf(b.sheet);
    return timeOf(a) - timeOf(b) || bySheet || (a.sheet.tag ? 0 : a.label - b.label);
  }
}

/**
 * A tag is judged once the whole game has been seen.
 * @param {Place<Sheet>} place
 */
const timeOf = ({ sheet, start }) => (sheet.tag ? Number.MAX_SAFE_INTEGER : start);

/** @param {Place<Sheet>} place */
const nameOf = ({ label, start, end }) => [label, start, end].join();

/**
 * The server gives each dispute's times. Its track is the one whose episodes reach both.
 * @template {Disputed} S
 * @param {S} sheet
 * @returns {Place<S>[]}
 */
function disputesOf(sheet) {
  if (sheet.tag) return sheet.disputes.length ? [tagOf(sheet)] : [];
  const episodes = [...sheet.sides, sheet.draft].flatMap(({ segments }) => timed(segments));
  /** @type {(edge: "start" | "end", loop: number) => Set<number>} */
  const tracksWith = (edge, loop) =>
    new Set(episodes.filter((e) => e[edge] === loop).map((e) => sheet.labels.get(e.label).id));
  return sheet.disputes.flatMap(([start, end]) =>
    [...tracksWith("start", start)]
      .filter((label) => tracksWith("end", end).has(label))
      .map((label) => ({ sheet, label, start, end })),
  );
}

// What is left to decide in a game, in the order of its time: proposals, tags and disputes.

import { timed } from "./episodes.js";
import { tagOf } from "./editor.js";

/** @import { Place, Sheet, Editor } from "./editor.js" */

// Edges that lie this close together make no dispute.
const TOLERANCE_SECONDS = 5;

/** @template {Sheet} S */
export class Review {
  /** @type {Place<S> | undefined} The last place that was stepped to, as it was then. */
  #visited;

  /**
   * @param {Editor<S>} editor
   * @param {boolean} adjudicating
   */
  constructor(editor, adjudicating) {
    this.editor = editor;
    this.adjudicating = adjudicating;
    const places = editor.sheets.flatMap((sheet) => sheet.disputes.map((d) => ({ ...d, sheet })));
    this.disputes = this.#sorted(places);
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

  /**
   * What a link to a disagreement is about: the dispute there, else the episode whose edges differ
   * too little for one, else the next dispute. Of several, the one that began last.
   * @param {number} loop Rounded to a second.
   * @param {string[]} names The labels that differ there, if they are known.
   */
  soughtAt(loop, names) {
    const { rate } = this.editor;
    const named = (/** @type {Place<S>} */ { sheet, label }) =>
      !names.length || names.includes(sheet.labels.get(label).name);
    /** @type {(places: Place<S>[], slack: number) => Place<S> | undefined} */
    const near = (places, slack) =>
      places.filter(named).findLast((p) => p.start < loop + slack && p.end > loop - slack + rate);
    const ahead = this.open.find((place) => timeOf(place) >= loop);
    const episodes = names.length ? this.all : [];
    return near(this.disputes, rate) ?? near(episodes, (TOLERANCE_SECONDS + 1) * rate) ?? ahead;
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
   * A dispute comes again until all of it is decided.
   * @param {number} loop
   */
  advance(loop) {
    const [{ place }, was] = [this.editor, this.#visited];
    const dispute = this.disputeAt(place);
    if (dispute && this.#isOpen(dispute)) {
      this.editor.select(dispute);
      return dispute;
    }
    if (was && was.sheet === place?.sheet && was.start < place.end && place.start < was.end) {
      this.editor.select(was);
    }
    const found = this.step(this.open, 1, loop);
    if (!found) this.editor.select(place);
    return found;
  }

  /** @param {Place<S> & { id?: string }} place */
  #isOpen(place) {
    const held = this.editor.inside(place);
    if (held.length) return held.some(({ confirmed }) => !confirmed);
    return place.sheet.tag || !place.sheet.draft.dismissed.includes(place.id ?? "");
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

// What is left to decide in a game, in the order of its time: proposals, tags and disputes.

import { timed } from "./episodes.js";
import { tagOf } from "./editor.js";

/** @import { Place, PlayerCopy, Editor } from "./editor.js" */

// Edges that lie this close together make no dispute.
const TOLERANCE_SECONDS = 5;

/** @template {PlayerCopy} S */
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
    const places = editor.copies.flatMap((copy) => copy.disputes.map((d) => ({ ...d, copy })));
    this.disputes = this.#sorted(places);
  }

  /** Every episode, then every tag. */
  get all() {
    return this.#sorted(
      this.editor.copies.flatMap((copy) =>
        copy.tag ? [tagOf(copy)] : timed(copy.draft.segments).map((e) => ({ ...e, copy })),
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
    const { copy, start, end, label } = place;
    const here = [{ start, end, label, confidence: null, confirmed: true }];
    return this.disputes.find((one) => one.copy === copy && this.editor.inside(one, here).length);
  }

  /**
   * What a link to a disagreement is about: the dispute there, else the episode whose edges differ
   * too little for one, else the next dispute. Of several, the one that began last.
   * @param {number} loop Rounded to a second.
   * @param {string[]} names The labels that differ there, if they are known.
   */
  soughtAt(loop, names) {
    const { rate } = this.editor;
    const named = (/** @type {Place<S>} */ { copy, label }) =>
      !names.length || names.includes(copy.labels.get(label).name);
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
    if (was && was.copy === place?.copy && was.start < place.end && place.start < was.end) {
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
    return place.copy.tag || !place.copy.draft.dismissed.includes(place.id ?? "");
  }

  /** @param {Place<S>[]} places */
  #sorted(places) {
    return places.sort((a, b) => this.#order(a, b));
  }

  /** @type {(a: Place<S>, b: Place<S>) => number} */
  #order(a, b) {
    const { copies } = this.editor;
    const byCopy = copies.indexOf(a.copy) - copies.indexOf(b.copy);
    return timeOf(a) - timeOf(b) || byCopy || (a.copy.tag ? 0 : a.label - b.label);
  }
}

/**
 * A tag is judged once the whole game has been seen.
 * @param {Place<PlayerCopy>} place
 */
const timeOf = ({ copy, start }) => (copy.tag ? Number.MAX_SAFE_INTEGER : start);

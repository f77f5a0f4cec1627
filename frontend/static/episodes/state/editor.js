// What a person does to a game's episodes and tags: the selection and every editing operation.

import { textsOf, withComments } from "../../editor/state/patches.js";
import { made, segmentAt } from "../../editor/state/segments.js";
import { labelAt, lined, loopAt, meet, onLine, put, timed } from "./episodes.js";

/** @import { Draft } from "../../editor/state/draft.js" */
/** @import { Labels } from "../../editor/state/labels.js" */
/** @import { Comment } from "../../editor/state/patches.js" */
/** @import { Segment, Segments } from "../../editor/state/segments.js" */
/** @import { Span } from "./episodes.js" */

/**
 * The working copy of one layer of one player's game.
 * @typedef {object} PlayerCopy
 * @property {Draft} draft
 * @property {Labels} labels
 * @property {boolean} tag Whether it holds a tag, and not episodes.
 * @property {number} player
 * @property {number} length In loops.
 * @property {(Span & { id: string })[]} disputes In an adjudication.
 */
/**
 * A stretch of one track, or a tag.
 * @template {PlayerCopy} S
 * @typedef {Span & { copy: S }} Place
 */

// What one order or one scan lasts.
const INSTANT_SECONDS = 10;

/** @template {PlayerCopy} S */
export class Editor {
  /** @type {Place<S> | null} */
  place = null;
  /** @type {{ copy: S, label: number, start: number }[]} Episodes that await their end. */
  begun = [];

  /**
   * @param {S[]} copies
   * @param {number} rate Loops a second.
   */
  constructor(copies, rate) {
    this.copies = copies;
    this.rate = rate;
    this.players = [...new Set(copies.map(({ player }) => player))];
    /** Whom a label's key is for. */
    this.player = this.players[0];
  }

  /** The selected episode or tag, if the selected place holds one. */
  get episode() {
    return this.place ? this.inside(this.place).at(0) : undefined;
  }

  /**
   * What a place holds: in its draft, or in someone else's work.
   * @param {Place<S>} place
   */
  inside(place, segments = place.copy.draft.segments) {
    const { tag, labels } = place.copy;
    return timed(segments).filter((episode) => tag || meet(episode, place, labels));
  }

  /** @param {Place<S> | null} place */
  select(place) {
    this.place = place;
    this.player = place?.copy.player ?? this.player;
  }

  /** @param {1 | -1} step */
  switchPlayer(step) {
    const { players } = this;
    this.player = players.at((players.indexOf(this.player) + step) % players.length) ?? players[0];
    // From one player's tag to the other's, since tags are picked in a row.
    const own = (/** @type {number} */ player) => this.copies.filter((s) => s.player === player);
    const from = this.place?.copy;
    const copy = from?.tag && own(this.player)[own(from.player).indexOf(from)];
    this.place = copy && copy.tag ? tagOf(copy) : null;
  }

  /**
   * Begin an episode, or end the one that was begun with this label.
   * @param {S} copy
   * @param {number} label
   * @param {number} loop
   */
  mark(copy, label, loop) {
    const open = this.begun.find((one) => one.copy === copy && one.label === label);
    this.begun = this.begun.filter((one) => one !== open);
    if (!open) return void this.begun.push({ copy, label, start: loop });
    const [start, end] = [Math.min(open.start, loop), Math.max(open.start, loop)];
    const instant = end - start < this.rate / 2;
    this.add({ copy, label, start, end: instant ? start + INSTANT_SECONDS * this.rate : end });
  }

  /** @param {number} loop Where every episode that was begun ends. */
  finish(loop) {
    for (const { copy, label } of this.begun) this.mark(copy, label, loop);
  }

  /** @param {Place<S>} place */
  add(place) {
    const { copy } = place;
    if (copy.tag) {
      const [there] = copy.draft.segments;
      const tag =
        there?.label === place.label ? { ...there, confirmed: true } : made(0, 1, place.label);
      this.#edit(place, [tag]);
      return this.select(place);
    }
    const [episodes, added] = put(timed(copy.draft.segments), this.#fitted(place), copy.labels);
    this.#edit({ ...added, copy }, episodes);
    this.select({ ...added, copy });
  }

  /**
   * Give the selected episode another start, end or label. Its comment goes along.
   * @param {Partial<Span>} change
   */
  reshape(change) {
    const { place, episode } = this;
    if (!place || !episode || place.copy.tag) return false;
    const [{ copy }, wanted] = [place, { ...episode, ...change }];
    if (wanted.start >= wanted.end) return false;
    const others = this.#without(copy, [episode]);
    const [episodes, added] = put(others, this.#fitted({ ...wanted, copy }), copy.labels);
    const texts = textsOf(copy.draft);
    const free = !texts.has(added.start) && !others.some(({ start }) => start === episode.start);
    const moved = [
      { action: episode.start, text: "" },
      { action: added.start, text: texts.get(episode.start) ?? "" },
    ];
    this.#edit({ ...episode, copy }, episodes, free ? moved : []);
    this.select({ ...added, copy });
    return true;
  }

  /** @param {number} loop Where the selected episode's second part, then selected, begins. */
  split(loop) {
    const { place, episode } = this;
    if (!place || !episode || loop <= episode.start || loop >= episode.end) return false;
    const [{ copy }, { start, end, label }] = [place, episode];
    const parts = [made(start, loop, label), made(loop, end, label)];
    this.#edit(place, [...this.#without(copy, [episode]), ...parts]);
    this.select({ ...parts[1], copy });
    return true;
  }

  /** Join the selected episode and the next on its track. */
  join() {
    const { place, episode } = this;
    if (!place || !episode || place.copy.tag) return false;
    const [next] = this.inside({ ...place, start: episode.end, end: Infinity });
    return Boolean(next) && this.reshape({ end: next.end });
  }

  /** Confirm what the selected place holds. */
  accept() {
    return this.#fill(this.place && this.inside(this.place));
  }

  remove() {
    return Boolean(this.episode) && this.#fill([]);
  }

  /** @param {Segments} segments Someone else's work, to be taken for the selected place. */
  take(segments) {
    return this.#fill(this.place && this.inside(this.place, segments));
  }

  undo() {
    return this.#travel("lastDone", "undo");
  }

  redo() {
    return this.#travel("lastUndone", "redo");
  }

  /**
   * Where a comment goes: on the selected episode's start, else on this moment or one just by it.
   * @param {number} loop
   */
  commentPlace(loop) {
    const copy = this.place?.copy ?? this.copies.find(({ player }) => player === this.player);
    const { draft, tag, length } = copy ?? this.copies[0];
    if (tag) return { draft, action: 0 };
    if (this.place) return { draft, action: (this.episode ?? this.place).start };
    const near = draft.comments.find(({ action }) => Math.abs(action - loop) < this.rate);
    return { draft, action: near?.action ?? Math.min(loop, length - 1) };
  }

  /**
   * @param {"lastDone" | "lastUndone"} last
   * @param {"undo" | "redo"} move
   * @returns {number | undefined} The loop to look at, if there was a step.
   */
  #travel(last, move) {
    const copy = this.copies.reduce((a, b) => (b.draft[last] > a.draft[last] ? b : a));
    const position = copy.draft[move]();
    if (position === undefined) return undefined;
    const [start, there] = [loopAt(position), segmentAt(copy.draft.segments, position)];
    const spot = { label: labelAt(position), start, end: start + 1 };
    const span = there ? timed([there])[0] : copy.disputes.find((d) => meet(d, spot, copy.labels));
    this.select(copy.tag ? tagOf(copy) : span ? { ...span, copy } : null);
    return start;
  }

  /** @param {Segments | null} episodes What the selected place is to hold, as confirmed. */
  #fill(episodes) {
    const { place } = this;
    if (!place || !episodes) return false;
    const { copy } = place;
    const kept = this.#without(copy, this.inside(place)).filter(
      (other) => !episodes.some((episode) => meet(episode, other, copy.labels)),
    );
    this.#edit(place, [...kept, ...episodes.map((episode) => ({ ...episode, confirmed: true }))]);
    return true;
  }

  /**
   * @param {S} copy
   * @param {Segments} gone
   */
  #without({ draft }, gone) {
    const isGone = (/** @type {Segment} */ e) =>
      gone.some(({ start, label }) => start === e.start && label === e.label);
    return timed(draft.segments).filter((episode) => !isGone(episode));
  }

  /**
   * In whole loops, within the game, and never empty.
   * @param {Place<S>} place
   * @returns {Span}
   */
  #fitted({ copy, label, start, end }) {
    const first = Math.max(0, Math.min(Math.round(start), copy.length - 1));
    return {
      label,
      start: first,
      end: Math.min(Math.max(Math.round(end), first + 1), copy.length),
    };
  }

  /**
   * Replace the episodes. A dispute that this leaves empty is dismissed, in the same undo step.
   * @param {Place<S>} place Where undo returns to.
   * @param {Segments} episodes
   * @param {Comment[]} changes
   */
  #edit(place, episodes, changes = []) {
    const { draft, tag, labels, disputes } = place.copy;
    const comments = withComments(draft.comments, changes);
    const dismissed = (tag ? [] : disputes)
      .filter((one) => draft.dismissed.includes(one.id) || meet(one, place, labels))
      .filter((one) => !episodes.some((episode) => meet(one, episode, labels)))
      .map(({ id }) => id)
      .sort();
    const segments = tag ? episodes : lined(episodes);
    draft.edit({ segments, comments, dismissed }, onLine(place.label, place.start));
  }
}

/**
 * @template {PlayerCopy} S
 * @param {S} copy
 * @returns {Place<S>}
 */
export const tagOf = (copy) => ({ copy, label: 0, start: 0, end: 1 });

// The tracks under the map: one for each player and label, with other people's beside them.

import { confidenceText } from "../../editor/state/confidence.js";
import { byId, coloured, make, setAttribute } from "../../editor/view/dom.js";

/** @import { Label } from "../../editor/state/labels.js" */
/** @import { Segment } from "../../editor/state/segments.js" */
/** @import { Side } from "../../editor/view/copy.js" */
/** @import { Span } from "../state/episodes.js" */
/** @import { Page, PlayerCopy } from "./page.js" */

/** @typedef {{ copy: PlayerCopy, label: number, side?: Side, axis: HTMLElement }} Track */

export class Tracks {
  element = byId("tracks");
  /** @type {Track[]} */
  tracks = [];
  /** @type {Map<number, HTMLElement>} Where each player's comments are marked. */
  #margins = new Map();
  #built = "";
  #needle = make("div", "time-needle");

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.loops = page.clock.seconds * page.rate;
    page.clock.listen((time) => {
      this.#needle.style.translate = `${(100 * time) / page.clock.seconds}%`;
      if (page.editor.begun.length) this.paint();
    });
  }

  /**
   * Put an element over a stretch of its track.
   * @param {HTMLElement} element
   * @param {{ start: number, end: number }} span
   */
  position(element, { start, end }) {
    element.style.left = `${(100 * Math.min(start, end)) / this.loops}%`;
    element.style.width = `${(100 * Math.abs(end - start)) / this.loops}%`;
    return element;
  }

  /**
   * The episodes that a track shows.
   * @param {Omit<Track, "axis">} track
   */
  episodesOn({ copy, label, side }) {
    const everything = { copy, label, start: 0, end: Infinity };
    return this.page.editor.inside(everything, (side ?? copy.draft).segments);
  }

  paint() {
    const { copies, editor } = this.page;
    const layout = copies.map((copy) => [this.#labelsOf(copy), copy.sides.map((s) => s.name)]);
    if (this.#built !== (this.#built = JSON.stringify(layout))) this.#build();
    for (const track of this.tracks) {
      const look = JSON.stringify(this.#blocks(track));
      if (track.axis.dataset.look === look) continue;
      track.axis.dataset.look = look;
      track.axis.replaceChildren(...this.#blocks(track).map((block) => this.#block(block)));
    }
    for (const group of this.element.querySelectorAll(".player-tracks")) {
      group.classList.toggle("current", group.getAttribute("data-of") === `${editor.player}`);
    }
    this.#paintButtons();
    this.#paintComments();
  }

  /**
   * The active labels, and those that were archived after someone had used them here.
   * @param {PlayerCopy} copy
   */
  #labelsOf({ labels, draft, sides }) {
    const used = [draft, ...sides].flatMap(({ segments }) => segments.map(({ label }) => label));
    const all = [...labels.active, ...used.map((id) => labels.get(id))];
    return [...new Map(all.map((label) => [label.id, label])).values()];
  }

  #build() {
    const { copies, editor, players } = this.page;
    this.tracks = [];
    const groups = editor.players.map((number) => {
      const own = copies.filter(({ player }) => player === number);
      const { name, token } = players.get(number) ?? { name: `Player ${number}`, token: "" };
      const who = make("button", "quiet", make("span", `who ${token}`, name));
      who.dataset.player = String(number);
      const margin = make("div", "margin");
      this.#margins.set(number, margin);
      const tags = own.filter(({ tag }) => tag).map((copy) => this.#tag(copy));
      const rows = own.flatMap((copy) => (copy.tag ? [] : this.#rows(copy)));
      const head = make("div", "player-head", who, ...tags);
      const group = make("div", `player-tracks ${token}`, head, ...rows, margin);
      group.dataset.of = String(number);
      return group;
    });
    this.element.replaceChildren(...groups, make("div", "needle-axis", this.#needle));
  }

  /** @param {PlayerCopy} copy */
  #tag(copy) {
    const { name } = copy.data.layer;
    const choices = this.#labelsOf(copy).map((label) => this.#button(copy, label));
    const group = make("div", "tag-choices", make("span", "muted", name), ...choices);
    return Object.assign(group, { role: "group", ariaLabel: copy.data.title });
  }

  /** @param {PlayerCopy} copy */
  #rows(copy) {
    return this.#labelsOf(copy).flatMap((label) => {
      const on = { copy, label: label.id };
      const used = copy.sides.some((side) => this.episodesOn({ ...on, side }).length);
      return [undefined, ...(used ? copy.sides : [])].map((side) => {
        const axis = make("div", "axis");
        axis.dataset.track = String(this.tracks.push({ ...on, side, axis }) - 1);
        const name = side ? make("span", "side-name", side.name) : this.#button(copy, label);
        return coloured(make("div", side ? "track theirs" : "track", name, axis), label.colour);
      });
    });
  }

  /**
   * @param {PlayerCopy} copy
   * @param {Label} label
   */
  #button(copy, { id, name, key, colour, description, archived }) {
    const keys = key && !archived ? [make("kbd", "", key.toUpperCase())] : [];
    const choice = coloured(make("button", "", make("span", "", name), ...keys), colour);
    Object.assign(choice.dataset, { copy: this.page.copies.indexOf(copy), label: id });
    choice.title = `${name}: ${archived ? "archived" : description}`;
    choice.disabled = archived;
    return choice;
  }

  /**
   * @param {Track} track
   * @returns {(Span & { classes: string, note?: string })[]}
   */
  #blocks(track) {
    const { editor, review, cursor, adjudicating } = this.page;
    const { copy, label, side } = track;
    const here = (/** @type {{ copy: PlayerCopy, label: number }} */ one) =>
      one.copy === copy && copy.labels.get(one.label).id === label;
    const { place } = editor;
    const selected = (/** @type {Span} */ { start, end }) =>
      !side && place && here(place) && start < place.end && place.start < end ? " selected" : "";
    const open = adjudicating ? review.open : [];
    /** @param {Segment} episode */
    const block = ({ start, end, confirmed, confidence }) => ({
      ...{ start, end, label },
      classes: `episode ${confirmed ? "confirmed" : "proposed"}${selected({ start, end, label })}`,
      note: side
        ? ""
        : confirmed
          ? "✓"
          : confidenceText(confidence, copy.data.annotation.started_from),
    });
    const disputes = review.disputes.filter(here).map((dispute) => ({
      ...{ start: dispute.start, end: dispute.end, label },
      classes: `dispute${open.includes(dispute) ? " open" : ""}${selected(dispute)}`,
    }));
    const begun = editor.begun.filter((one) => !side && here(one));
    return [
      ...disputes,
      ...this.episodesOn(track).map(block),
      ...begun.map(({ start }) => ({ start, end: cursor, label, classes: "episode begun" })),
    ];
  }

  /** @param {Span & { classes: string, note?: string }} look */
  #block({ classes, note, ...span }) {
    const block = this.position(make("div", classes), span);
    block.title = this.page.times(span);
    if (note === undefined) return block;
    block.dataset.start = String(span.start);
    block.append(make("span", "", note), make("div", "edge start"), make("div", "edge end"));
    return block;
  }

  #paintButtons() {
    const { copies, editor } = this.page;
    for (const choice of this.element.querySelectorAll("button[data-label]")) {
      const copy = copies[Number(choice.getAttribute("data-copy"))];
      const label = Number(choice.getAttribute("data-label"));
      const [tag] = copy.tag ? copy.draft.segments : [];
      const picked = tag && copy.labels.get(tag.label).id === label;
      const begun = editor.begun.some((one) => one.copy === copy && one.label === label);
      setAttribute(choice, "aria-pressed", String(Boolean(picked) || begun));
      choice.classList.toggle("proposed", Boolean(picked) && !tag.confirmed);
      if (copy.tag) choice.parentElement?.classList.toggle("selected", editor.place?.copy === copy);
    }
  }

  #paintComments() {
    for (const [player, margin] of this.#margins) {
      const own = this.page.copies.filter((copy) => copy.player === player && !copy.tag);
      const comments = own
        .flatMap(({ draft, sides }) => [draft, ...sides])
        .flatMap((c) => c.comments);
      if (margin.dataset.look === JSON.stringify(comments)) continue;
      margin.dataset.look = JSON.stringify(comments);
      const marks = comments.map(({ action, text }) => {
        const mark = this.position(make("span", "remark", "✎"), { start: action, end: action });
        Object.assign(mark.dataset, { loop: action, of: player });
        return Object.assign(mark, { title: text });
      });
      margin.replaceChildren(...marks);
    }
  }
}

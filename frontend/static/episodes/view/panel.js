// Beside the map: the selected episode or tag, what others made of it, and the progress.

import { confidenceText } from "../../editor/state/confidence.js";
import { byId, coloured, counted, make, setText } from "../../editor/view/dom.js";
import { listMeanings } from "../../editor/view/help.js";

/** @import { Segment } from "../../editor/state/segments.js" */
/** @import { Page, Place } from "./page.js" */

export class Panel {
  /** @type {Map<string, string>} What each part was last filled from. */
  #filled = new Map();

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  paint() {
    const { editor, review, copies, adjudicating, message, relabelling } = this.page;
    const { place, episode } = editor;
    this.#paintSelection(place, episode);
    this.#paintSides(place);
    for (const tool of document.querySelectorAll("[data-needs=episode]")) {
      tool.toggleAttribute("disabled", !episode || Boolean(place?.copy.tag));
    }
    const timed = Boolean(place) && !place?.copy.tag;
    byId("reject").toggleAttribute("disabled", !place);
    byId("again").toggleAttribute("disabled", !timed);
    setText(byId("accept-word"), !place ? "Review" : timed && !episode ? "No episode" : "Accept");
    setText(byId("reject-word"), episode?.confirmed ? "Delete" : "Reject");
    byId("relabels").classList.toggle("armed", relabelling);
    byId("undo").toggleAttribute("disabled", !copies.some(({ draft }) => draft.lastDone));
    byId("redo").toggleAttribute("disabled", !copies.some(({ draft }) => draft.lastUndone));
    const open = review.open.length;
    const all = counted(review.disputes.length, "dispute");
    const disputes = review.disputes.length ? `${open} of ${all} open` : "No disputes";
    setText(byId("tally"), adjudicating ? disputes : `${open} to decide`);
    setText(byId("message"), message);
    const labels = copies.map((copy) => copy.labels.all);
    if (this.#changed("meanings", labels)) copies.forEach(listMeanings);
  }

  /**
   * @param {Place | null} place
   * @param {Segment | undefined} episode
   */
  #paintSelection(place, episode) {
    const { page } = this;
    const copy = page.copy;
    const label = (episode ?? (copy.tag ? undefined : place))?.label;
    const { name, colour } = label ? copy.labels.get(label) : { name: "", colour: "" };
    const times = place && !copy.tag ? page.times(episode ?? place) : "";
    const standing = this.#standing(place, episode);
    const choices = episode && !copy.tag ? copy.labels.active : [];
    if (!this.#changed("selection", [place && copy.data.title, name, times, standing, choices])) {
      return;
    }
    setText(byId("place"), place ? copy.data.title : "Nothing is selected");
    const named = name
      ? [coloured(make("span", "dot"), colour), make("strong", "", name), " "]
      : [];
    byId("about").replaceChildren(...named, times, make("div", "muted small", standing));
    const buttons = choices.map((one) => {
      const choice = coloured(make("button", "small", one.name), one.colour);
      choice.dataset.relabel = String(one.id);
      return Object.assign(choice, { ariaLabel: `Relabel as ${one.name}` });
    });
    byId("relabels").replaceChildren(...buttons);
  }

  /**
   * @param {Place | null} place
   * @param {Segment | undefined} episode
   */
  #standing(place, episode) {
    const { review, adjudicating, copies } = this.page;
    if (!place) {
      return copies.every(({ tag }) => tag)
        ? "Press a label's key, or click it below the map."
        : "Press a label's key at an episode's start and end, or drag along its track.";
    }
    const dispute = review.disputeAt(place);
    if (dispute && review.open.includes(dispute)) return "disputed";
    if (episode?.confirmed) return "confirmed";
    if (dispute) return "settled: no episode";
    if (!episode) return place.copy.tag ? "Pick a label for it." : "no episode";
    if (adjudicating) return place.copy.overtaken ? "agreed before the newest work" : "all agree";
    const { source, annotation } = place.copy.data;
    const confidence = confidenceText(episode.confidence, annotation.started_from);
    return `proposed by ${source}${confidence && `, ${confidence}`}`;
  }

  /** @param {Place | null} selected */
  #paintSides(selected) {
    const { page } = this;
    const { editor, review, sideKeys } = page;
    const place = review.disputeAt(selected) ?? selected;
    const sides = (place?.copy.sides ?? []).map(({ name, segments, comments }, i) => {
      const { copy, start, end } = /** @type {Place} */ (place);
      const held = editor.inside(/** @type {Place} */ (place), segments);
      const said = held.map((e) => (copy.tag ? copy.labels.get(e.label).name : page.times(e)));
      const from = Math.min(start, ...held.map((e) => e.start));
      const remarks = comments.filter(({ action }) => action >= from && action < end);
      return { name, key: sideKeys[i], said: said.join(", ") || "no episode", remarks };
    });
    if (!this.#changed("sides", sides)) return;
    const items = sides.map(({ name, key, said, remarks }, i) => {
      const keys = key ? [make("kbd", "", key.toUpperCase())] : [];
      const take = make("button", "", ...keys, make("strong", "", name), make("span", "", said));
      take.dataset.side = String(i);
      take.title = `Take the version of ${name}`;
      return make("li", "", take, ...remarks.map(({ text }) => make("p", "small", `✎ ${text}`)));
    });
    byId("sides").replaceChildren(...items);
  }

  /**
   * @param {string} part
   * @param {unknown} source
   */
  #changed(part, source) {
    const before = this.#filled.get(part);
    return this.#filled.set(part, JSON.stringify(source)).get(part) !== before;
  }
}

// What stands around the list: the labels, the current segment, and the progress.

import { clockText } from "../../game/clock.js";
import { confidenceText } from "../state/confidence.js";
import { byId, coloured, counted, make, setAttribute, setText } from "./dom.js";
import { listMeanings } from "./help.js";

/** @import { Labels } from "../state/labels.js" */
/** @import { Page } from "./page.js" */

export class Panel {
  /** @type {Labels | null} */
  #labels = null;
  #about = "";

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  paint() {
    const { editor, labels, draft } = this.page;
    if (labels !== this.#labels) this.#paintLabels();
    const current = editor.segment && String(labels.get(editor.segment.label).id);
    for (const choice of byId("palette").children) {
      setAttribute(choice, "aria-current", String(choice.getAttribute("data-label") === current));
    }
    byId("undo").toggleAttribute("disabled", !draft.lastDone);
    byId("redo").toggleAttribute("disabled", !draft.lastUndone);
    this.#paintSegment();
    this.#paintProgress();
  }

  #paintLabels() {
    const { active } = (this.#labels = this.page.labels);
    const choices = active.map(({ id, name, colour, key, description }) => {
      const keys = key ? [make("kbd", "", key.toUpperCase())] : [];
      const choice = coloured(make("button", "", make("span", "", name), ...keys), colour);
      choice.dataset.label = String(id);
      choice.title = description ? `${name}: ${description}` : name;
      return choice;
    });
    byId("palette").replaceChildren(...choices);
    listMeanings(this.page.copy);
  }

  #paintSegment() {
    const { editor, actions, labels, sides } = this.page;
    const selecting = editor.anchor !== null;
    const dispute = selecting ? undefined : editor.dispute;
    const [start, end] = dispute ?? editor.target;
    const times = new Set([start, end - 1].map((action) => clockText(actions.seconds(action))));
    setText(byId("place"), `${[...times].join("–")} · ${counted(end - start, "action")}`);

    const segment = selecting ? undefined : editor.segment;
    const label = segment && labels.get(segment.label);
    const remarks = sides.flatMap(({ name, comments }) =>
      comments.filter(({ action }) => action >= start && action < end).map((c) => [name, c.text]),
    );
    const standing = this.#standing();
    const state = JSON.stringify([label, standing, remarks]);
    if (state === this.#about) return;
    this.#about = state;
    const named = label
      ? [coloured(make("span", "dot"), label.colour), make("strong", "", label.name), " "]
      : [];
    byId("about").replaceChildren(...named, standing);
    const lines = remarks.map(([name, text]) =>
      make("li", "", make("strong", "", `${name}: `), text),
    );
    byId("their-comments").replaceChildren(...lines);
  }

  #standing() {
    const { editor, adjudicating, data, labels, copy } = this.page;
    const { segment } = editor;
    if (editor.anchor !== null) return "A label makes these one segment.";
    if (!segment && editor.dispute) return "Pick a version, or label it yourself.";
    if (!segment) return "A label goes on the shaded rows.";
    const archived = labels.get(segment.label).archived ? "(archived) " : "";
    if (segment.confirmed) return `${archived}confirmed`;
    if (copy.overtaken) return `${archived}agreed before the newest submissions`;
    if (adjudicating) return archived + (editor.dispute ? "disputed anew" : "all agree");
    const confidence = confidenceText(segment.confidence, data.annotation.started_from);
    return `${archived}from ${data.source}${confidence && `, ${confidence}`}`;
  }

  #paintProgress() {
    const { editor, review, adjudicating, message } = this.page;
    const { segments, confirmed, unseen, unlabelled } = review.counts();
    const open = review.openDisputes().length;
    const parts = [];
    if (adjudicating) parts.push(`${open} of ${counted(editor.disputes.length, "dispute")} open`);
    else if (confirmed < segments) parts.push(`${confirmed} of ${segments} confirmed`);
    else parts.push(counted(segments, "segment"));
    if (unseen && !adjudicating) parts.push(`${unseen} not looked at`);
    if (unlabelled && !open) parts.push(`${counted(unlabelled, "action")} to label`);
    setText(byId("tally"), parts.join(" · "));
    setText(
      byId("next-open"),
      adjudicating ? "Next dispute" : unlabelled ? "Next gap" : "Next unsure",
    );

    const similar = editor.similar.length;
    byId("repeat").hidden = !similar;
    setText(byId("repeat").children[0], `Same correction in ${counted(similar, "similar place")}`);
    setText(byId("message"), message);
  }
}

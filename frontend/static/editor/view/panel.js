// What stands around the list: the labels, the current segment, its comment, and the progress.

import { clock } from "../state/actions.js";
import { keyName } from "../state/keys.js";
import { percent } from "./bands.js";
import { byId, coloured, composing, counted, make, setAttribute, setText } from "./dom.js";

/** @import { Labels } from "../state/labels.js" */
/** @import { Page } from "./page.js" */

export class Panel {
  comment = byId("comment", HTMLTextAreaElement);
  /** The action whose comment the box shows. */
  #commentOn = 0;
  /** @type {Labels | null} */
  #labels = null;
  #about = "";

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.comment.addEventListener("input", () => {
      page.editor.setComment(this.#commentOn, this.comment.value);
      page.repaint();
    });
    this.comment.addEventListener("blur", () => page.repaint());
    this.comment.addEventListener("keydown", (event) => {
      if (composing(event) || !["Escape", "Enter"].includes(keyName(event))) return;
      event.preventDefault();
      byId("list").focus();
    });
  }

  paint() {
    const { editor, labels, draft } = this.page;
    if (labels !== this.#labels) this.#paintLabels();
    const current = editor.segment && String(labels.get(editor.segment.label).id);
    for (const choice of byId("palette").children) {
      setAttribute(choice, "aria-current", String(choice.getAttribute("data-label") === current));
    }
    byId("undo").toggleAttribute("disabled", !draft.canUndo);
    byId("redo").toggleAttribute("disabled", !draft.canRedo);
    if (document.activeElement !== this.comment) {
      const { action, text } = editor.comment;
      this.#commentOn = action;
      if (this.comment.value !== text) this.comment.value = text;
    }
    this.#paintSegment();
    this.#paintProgress();
    this.#paintState();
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
    const meanings = active.flatMap(({ name, colour, description }) => [
      make("dt", "", coloured(make("span", "dot"), colour), name),
      make("dd", "", description),
    ]);
    byId("meanings").replaceChildren(...meanings);
  }

  #paintSegment() {
    const { editor, actions, labels, sides } = this.page;
    const selecting = editor.anchor !== null;
    const dispute = selecting ? undefined : editor.dispute;
    const [start, end] = dispute ?? editor.target;
    const times = new Set([start, end - 1].map((action) => clock(actions.seconds(action))));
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
    const { editor, adjudicating, data, labels } = this.page;
    const { segment } = editor;
    if (editor.anchor !== null) return "A label makes these one segment.";
    if (!segment && editor.dispute) return "Pick a side, or label it yourself.";
    if (!segment) return "A label goes on the shaded rows.";
    const archived = labels.get(segment.label).archived ? "(archived) " : "";
    if (segment.confirmed) return `${archived}confirmed`;
    if (adjudicating) return archived + (editor.dispute ? "now disputed" : "all agree");
    const source = data.annotation.started_from;
    const by = source === "rules" ? "the rules" : `model ${source.split(":").at(-1)}`;
    return `${archived}from ${by}${segment.confidence === null ? "" : `, ${percent(segment.confidence)}`}`;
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
      adjudicating ? "Next dispute" : unlabelled ? "Next gap" : "Least sure",
    );

    const similar = editor.similar.length;
    byId("repeat").hidden = !similar;
    setText(byId("repeat").children[0], `Same correction in ${counted(similar, "similar place")}`);
    setText(byId("message"), message);
  }

  #paintState() {
    const [text, tone = ""] = this.#state();
    setText(byId("state"), text);
    setAttribute(byId("state"), "class", `chip ${tone}`);
  }

  #state() {
    const { state, submittedBefore, adjudicating, data } = this.page;
    if (state === "submitted") return [adjudicating ? "Gold" : "Submitted", "ok"];
    if (state === "skipped") return ["Skipped", "warn"];
    if (submittedBefore && state === "assigned") return ["Another pass", "accent"];
    if (submittedBefore && state !== "opened") return ["Changes not submitted", "warn"];
    if (adjudicating) return ["Adjudication", "accent"];
    return [data.annotation.started_from === "blank" ? "Blind" : "Draft"];
  }
}

// The dialogs that talk to the server, and the commands that open them.

import { Failure } from "../state/saver.js";
import { call, csrfToken } from "./api.js";
import { act } from "./controls.js";
import { byId, make, setText } from "./dom.js";
import { showHistory } from "./history.js";

/** @import { News } from "./news.js" */
/** @import { Saving } from "./saving.js" */
/** @import { AnyPage } from "./workbench.js" */

export class Dialogs {
  /** @type {unknown[]} The segments of each copy when the dialog opened. */
  #shown = [];

  /**
   * @param {AnyPage} page
   * @param {Saving} saving
   * @param {News} news
   */
  constructor(page, saving, news) {
    this.page = page;
    this.saving = saving;
    this.news = news;
    for (const dialog of document.querySelectorAll("dialog")) {
      // The key that opened a dialog must not also answer it by being held.
      dialog.addEventListener("keydown", (event) => {
        if (event.repeat && event.key === "Enter") event.preventDefault();
      });
    }
    this.#handle("submit-dialog", (choice) => this.#submit(choice));
    this.#handle("skip-dialog", (_, fields) => this.#skip(fields));
    this.#handle("label-dialog", (choice, fields) => this.#createLabel(choice, fields));
    document.getElementById("skip-reasons-offered")?.addEventListener("click", ({ target }) => {
      if (!(target instanceof HTMLButtonElement)) return;
      byId("skip-reason", HTMLInputElement).value = target.textContent ?? "";
    });
  }

  /** The commands that every annotating page has. */
  get commands() {
    const { page, news } = this;
    const still = true;
    const submit = page.adjudicating
      ? "Save as adjudicated"
      : `Submit, and go to the next ${page.noun}`;
    const comment = () => {
      if (!byId("comment").checkVisibility()) void news.toggleGuide(false);
      page.paint();
      byId("comment").focus();
    };
    // prettier-ignore
    return {
      submit: act(["Ctrl+Enter"], submit, () => this.#askToSubmit(), { still, whileTyping: true }),
      comment: act(["c"], "Write a comment; Esc leaves the box", comment),
      guide: act(["Shift+g"], "Show the guide", () => news.toggleGuide(), { still }),
      newLabel: act(["Shift+l"], "Create a label", () => this.#open("label-dialog"),
        { otherwise: "In this project, only admins create labels." }),
      history: act(["Shift+h"], "View or restore earlier submissions", () => showHistory(page), { still }),
      skip: act(["Shift+x"], `Skip this ${page.noun}, with a reason`, () => this.#open("skip-dialog"),
        { otherwise: "An adjudication is not skipped: just leave it.", still }),
      save: act(["Ctrl+s"], "Save now (it also saves by itself)", () => this.saving.save(),
        { still, whileTyping: true }),
      help: act(["?", "F1"], "Show these keys", () => this.#open("help-dialog"), { still }),
    };
  }

  /**
   * @param {string} id
   * @returns {boolean} Whether this person has that dialog.
   */
  #open(id) {
    const dialog = document.getElementById(id);
    if (!(dialog instanceof HTMLDialogElement)) return false;
    dialog.querySelector("form")?.reset();
    dialog.querySelector(".error")?.toggleAttribute("hidden", true);
    this.#shown = this.page.copies.map(({ draft }) => draft.segments);
    this.page.openDialog(dialog);
    return true;
  }

  #askToSubmit() {
    const { copies } = this.page;
    this.page.focus(); // The dialog gives the focus back to where it was.
    const { unfinished, counts, warning } = this.page.summary();
    setText(byId("unfinished-title"), `Not finished: ${unfinished}`);
    if (unfinished) return this.#open("unfinished-dialog");
    byId("submit-counts").replaceChildren(
      ...Object.entries(counts).map(([name, count]) =>
        make("div", "", make("dt", "", name), make("dd", "", String(count))),
      ),
    );
    const gold = copies.flatMap(({ data }) => data.sides).find(({ kind }) => kind === "gold");
    const unread = copies.find((copy) => copy.standing.guide_version > copy.guideSeen);
    const warnings = [
      warning,
      gold && `This replaces what ${gold.author} adjudicated.`,
      unread &&
        `You have not read the new guide, so this counts under version ${unread.guideSeen}.`,
    ].filter(Boolean);
    setText(byId("submit-warning"), warnings.join(" "));
    byId("submit-warning").hidden = !warnings.length;
    return this.#open("submit-dialog");
  }

  /**
   * Run `act` when a dialog's form is sent, and keep the dialog open to show a failure.
   * @param {string} id
   * @param {(choice: string, fields: object) => Promise<void>} act
   */
  #handle(id, act) {
    const dialog = document.getElementById(id);
    if (!(dialog instanceof HTMLDialogElement)) return;
    dialog.addEventListener("submit", async (event) => {
      const choice = event.submitter?.getAttribute("value");
      if (!choice) return;
      event.preventDefault();
      if (dialog.ariaBusy === "true") return;
      dialog.ariaBusy = "true";
      try {
        const form = /** @type {HTMLFormElement} */ (event.target);
        await act(choice, Object.fromEntries(new FormData(form)));
        dialog.close();
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        const notice = /** @type {HTMLElement} */ (dialog.querySelector(".error"));
        [notice.textContent, notice.hidden] = [error.message, false];
      } finally {
        dialog.ariaBusy = "false";
        this.page.repaint();
      }
    });
  }

  async #saveFirst() {
    const { copies, noun } = this.page;
    if (!(await this.saving.save())) {
      throw new Failure(0, "Your edits are not saved yet. Close this to see why, then try again.");
    }
    if (copies.some(({ draft }, i) => draft.segments !== this.#shown[i])) {
      const changed = `This ${noun} was just changed somewhere else.`;
      throw new Failure(0, `${changed} Close this and look first.`);
    }
  }

  /** @param {string} choice */
  async #submit(choice) {
    const { page } = this;
    await this.#saveFirst();
    if (page.copies.some((copy) => copy.overtaken)) {
      const advice = "Close this dialog and load their work first.";
      throw new Failure(0, `Someone has just submitted or adjudicated this. ${advice}`);
    }
    const [first, ...others] = page.copies;
    await first.submit(others);
    page.say(page.adjudicating ? "Saved as adjudicated." : "Submitted.");
    if (choice === "next") goOn();
  }

  /** @param {object} fields */
  async #skip(fields) {
    await this.#saveFirst();
    const open = this.page.copies.filter(({ standing }) => standing.state !== "submitted");
    // With nothing open, the server says why there is nothing to skip.
    const [first, ...others] = open.length ? open : this.page.copies;
    await first.skip(fields, others);
    goOn();
  }

  /**
   * @param {string} choice
   * @param {object} fields
   */
  async #createLabel(choice, fields) {
    const { page } = this;
    const { data } = page.copy;
    const given = Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
    const label = await call("POST", data.urls.labels, given);
    for (const copy of page.copies.filter((other) => other.data.layer.id === data.layer.id)) {
      copy.setLabels([...copy.labels.all.filter(({ id }) => id !== label.id), label]);
    }
    this.news.made(page.copy, label);
    if (choice === "apply") page.apply(label.id);
    page.say(`Created ${label.name}${label.key ? `; its key is ${label.key.toUpperCase()}` : ""}.`);
  }
}

function goOn() {
  const form = byId("onward", HTMLFormElement);
  const token = form.elements.namedItem("csrfmiddlewaretoken");
  if (token instanceof HTMLInputElement) token.value = csrfToken();
  form.submit();
}

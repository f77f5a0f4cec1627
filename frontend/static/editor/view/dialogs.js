// The dialogs that talk to the server: submit, skip, and a new label.

import { Failure } from "../state/saver.js";
import { call, csrfToken } from "./api.js";
import { byId, counted, make, setText } from "./dom.js";

/** @import { Saver } from "../state/saver.js" */
/** @import { Page } from "./page.js" */

export class Dialogs {
  /**
   * @param {Page} page
   * @param {Saver} saver
   */
  constructor(page, saver) {
    this.page = page;
    this.saver = saver;
    this.url = page.data.urls.annotation;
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

  /**
   * @param {string} id
   * @returns {boolean} Whether this person has that dialog.
   */
  open(id) {
    const dialog = document.getElementById(id);
    if (!(dialog instanceof HTMLDialogElement)) return false;
    dialog.querySelector("form")?.reset();
    dialog.querySelector(".error")?.toggleAttribute("hidden", true);
    dialog.showModal();
    return true;
  }

  askToSubmit() {
    byId("list").focus(); // The dialog gives the focus back to where it was.
    const { editor, review, adjudicating } = this.page;
    const { segments, confirmed, unseen, unlabelled } = review.counts();
    const open = review.openDisputes().length;
    if (unlabelled) {
      const left = open
        ? `${counted(open, "dispute")} to settle`
        : `${counted(unlabelled, "action")} to label`;
      setText(byId("unfinished-title"), `Not yet: ${left}`);
      this.open("unfinished-dialog");
      return;
    }
    const counts = adjudicating
      ? {
          Segments: segments,
          "Disputes settled": editor.disputes.length - open,
          "Still open": open,
        }
      : {
          Confirmed: confirmed,
          "Seen, left as is": segments - confirmed - unseen,
          "Never looked at": unseen,
        };
    byId("submit-counts").replaceChildren(
      ...Object.entries(counts).map(([name, count]) =>
        make("div", "", make("dt", "", name), make("dd", "", String(count))),
      ),
    );
    const warning = adjudicating
      ? `Later submissions opened ${counted(open, "dispute")}. Saving keeps what was agreed there before.`
      : `You never looked at ${counted(unseen, "segment")}. Submitting makes the pre-labels there your own.`;
    setText(byId("submit-warning"), warning);
    byId("submit-warning").hidden = !(adjudicating ? open : unseen);
    this.open("submit-dialog");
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
    const before = this.page.draft.segments;
    if (!(await this.saver.save())) {
      throw new Failure(0, "Your edits are not saved yet. Close this to see why, then try again.");
    }
    if (this.page.draft.segments !== before) {
      throw new Failure(0, "This list was just changed somewhere else. Close this and look first.");
    }
  }

  /** @param {string} choice */
  async #submit(choice) {
    await this.#saveFirst();
    await call("POST", `${this.url}submit/`, { version: this.saver.version });
    [this.page.state, this.page.submittedBefore] = ["submitted", true];
    this.page.say(this.page.adjudicating ? "Saved as gold." : "Submitted.");
    if (choice === "next") goOn();
  }

  /** @param {object} fields */
  async #skip(fields) {
    await this.#saveFirst();
    this.page.state = (await call("POST", `${this.url}skip/`, fields)).state;
    goOn();
  }

  /**
   * @param {string} choice
   * @param {object} fields
   */
  async #createLabel(choice, fields) {
    const { page } = this;
    const given = Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
    const label = await call("POST", page.data.urls.labels, given);
    page.setLabels([...page.labels.all.filter(({ id }) => id !== label.id), label]);
    if (choice === "apply") page.editor.label(label.id);
    page.say(`Created ${label.name}${label.key ? `; its key is ${label.key.toUpperCase()}` : ""}.`);
  }
}

function goOn() {
  const form = byId("onward", HTMLFormElement);
  const token = form.elements.namedItem("csrfmiddlewaretoken");
  if (token instanceof HTMLInputElement) token.value = csrfToken();
  form.submit();
}

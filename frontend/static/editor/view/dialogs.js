// The dialogs that talk to the server: submit, skip, a new label, and earlier submissions.

import { Failure } from "../state/saver.js";
import { call, csrfToken } from "./api.js";
import { button, byId, counted, make, setText } from "./dom.js";

/** @import { Saver } from "../state/saver.js" */
/** @import { Page, Submission } from "./page.js" */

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
      dialog.addEventListener("close", () => {
        if (!document.querySelector("dialog[open]")) byId("list").focus();
      });
    }
    this.#handle("submit-dialog", (choice) => this.#submit(choice));
    this.#handle("skip-dialog", (_, fields) => this.#skip(fields));
    this.#handle("label-dialog", (choice, fields) => this.#createLabel(choice, fields));
    byId("skip-reasons-offered").addEventListener("click", ({ target }) => {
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
    const { editor, review, adjudicating } = this.page;
    const { segments, confirmed, unseen, unlabelled } = review.counts();
    const open = review.openDisputes().length;
    if (unlabelled) {
      review.next();
      const left = open
        ? `${counted(open, "dispute")} to settle`
        : `${counted(unlabelled, "action")} to label`;
      return this.page.say(`Not yet: ${left}. Here is the next.`);
    }
    const rest = segments - confirmed;
    const counts = adjudicating
      ? {
          Segments: segments,
          "Disputes settled": editor.disputes.length - open,
          "Still open": open,
        }
      : { Confirmed: confirmed, "Seen, left as is": rest - unseen, "Never looked at": unseen };
    byId("submit-counts").replaceChildren(
      ...Object.entries(counts).map(([name, count]) =>
        make("div", "", make("dt", "", name), make("dd", "", String(count))),
      ),
    );
    const warning = byId("submit-warning");
    warning.hidden = adjudicating || !unseen;
    setText(
      warning,
      `You never looked at ${counted(unseen, "segment")}. Submitting makes the pre-labels there your own.`,
    );
    this.open("submit-dialog");
  }

  async showHistory() {
    const [note, items] = [byId("history-note"), byId("history")];
    items.replaceChildren();
    setText(note, "Loading…");
    this.open("history-dialog");
    try {
      for (let number = 1, more = true; more; number++) {
        const { results, next } = await call("GET", `${this.url}history/?page=${number}`);
        items.append(...results.map((/** @type {Submission} */ s) => this.#historyItem(s)));
        more = Boolean(next);
      }
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return setText(note, error.message);
    }
    const some = "Restoring changes your draft only, and can be undone. It counts once you submit.";
    setText(
      note,
      items.children.length ? some : "None yet. Each time you submit, it is kept here.",
    );
    items.querySelector("button")?.focus();
  }

  /** @param {Submission} submission */
  #historyItem({ created_at, author, guide_version, segments, comments }) {
    const { page } = this;
    const dialog = byId("history-dialog", HTMLDialogElement);
    const date = new Date(created_at);
    const when = date.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const differing = segments.filter((s) => !page.holds(page.draft.segments, s));
    const facts = [
      ...(page.adjudicating ? [author] : []),
      counted(segments.length, "segment"),
      differing.length ? `${differing.length} unlike your draft` : "same as your draft",
      ...(guide_version ? [`guide version ${guide_version}`] : []),
    ];
    const view = () => {
      const name = date.toLocaleDateString([], { month: "short", day: "numeric" });
      page.sides = [
        ...page.sides.filter((s) => !s.earlier),
        { name, segments, comments, earlier: true },
      ];
      page.matches = differing.map(({ start }) => start);
      dialog.close();
      page.say(`Comparing with ${when}. The arrows here, or "." and ",", go to each difference.`);
    };
    const restore = () => {
      page.editor.take([0, page.editor.length], segments);
      dialog.close();
      page.say(`Restored the submission of ${when}.`);
    };
    const about = make("div", "", when, make("div", "muted small", facts.join(" · ")));
    return make("li", "", about, button("", view, "View"), button("", restore, "Restore"));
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
        await act(
          choice,
          Object.fromEntries(new FormData(/** @type {HTMLFormElement} */ (event.target))),
        );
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

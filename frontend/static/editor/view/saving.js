// Joins the saver to the server, the browser's storage and the page's life, and shows its state.

import { Saver } from "../state/saver.js";
import { Stopwatch } from "../state/stopwatch.js";
import { call } from "./api.js";
import { Backups } from "./backups.js";
import { byId, setText } from "./dom.js";

/** @import { Patch } from "../state/patches.js" */
/** @import { Page } from "./page.js" */

const REPORT_MS = 30_000;
const KEPT = "Your edits are kept in this browser, and are saved as soon as";
const AT_RISK = "Keep this tab open: your edits are saved as soon as";

export class Saving {
  /** The working time that the server knows of. */
  #reported;

  /** @param {Page} page */
  constructor(page) {
    const { annotation, urls } = page.data;
    this.page = page;
    this.backups = new Backups(annotation);
    this.stopwatch = new Stopwatch(annotation.active_seconds);
    this.#reported = annotation.active_seconds;
    this.dialog = byId("conflict-dialog", HTMLDialogElement);
    this.saver = new Saver(page.draft, annotation.version, {
      save: (version, patch) => this.#send(version, patch),
      load: async () => this.#hear(await call("GET", urls.annotation)),
      keep: (backup) => this.backups.keep(backup),
      labels: () => page.labels,
      cursor: () => page.editor.cursor,
      onStatus: () => this.#statusChanged(),
      onAdopt: () => page.say("Took in changes that were made somewhere else."),
    });
    page.draft.onChange = () => this.saver.changed();
    this.#listen();
  }

  /** To be called once the page stands. */
  start() {
    this.#recover();
    // On a reload, the old page may have saved after the server had made this one.
    if (this.backups.version > this.saver.version) void this.saver.save();
  }

  /** Take up what closed tabs left unsaved. Each waits until the one before is saved. */
  #recover() {
    while (this.saver.status === "saved" && this.backups.leftBehind.length) {
      this.backups.takeUp((backup) => {
        if (this.saver.recover(backup)) this.page.say("Recovered edits that had not been saved.");
      });
    }
  }

  paint() {
    const { status, reason, pending } = this.saver;
    const safety = this.backups.working ? KEPT : AT_RISK;
    const [word, trouble] = {
      saved: ["Saved", ""],
      saving: ["Saving…", ""],
      offline: [
        pending ? "Not saved" : "Offline",
        `No answer from the server. ${safety} it is back.`,
      ],
      "signed-out": [
        "Not saved",
        `You are logged out, or this list is no longer open to you. ${safety} you are back in.`,
      ],
      conflict: ["Not saved", "This list was also changed somewhere else."],
      refused: ["Not saved", `The server refused the last edit. ${reason} Undo it to go on.`],
    }[status];
    byId("save-state").dataset.status = status;
    setText(byId("save-state"), word);
    setText(byId("trouble-text"), trouble);
    byId("trouble").hidden = !trouble;
    byId("sign-in").hidden = status !== "signed-out";
    byId("show-conflict").hidden = status !== "conflict";
  }

  /**
   * @param {number} version
   * @param {Patch} patch
   */
  async #send(version, patch) {
    const { review, data } = this.page;
    const active_seconds = this.stopwatch.seconds;
    const content = { version, ...patch, seen: review.seenRanges(), active_seconds };
    const saved = await call("PATCH", data.urls.annotation, content);
    this.#reported = active_seconds;
    return this.#hear(saved);
  }

  /**
   * @template {Pick<Page["data"]["annotation"], "state" | "labels" | "version">} T
   * @param {T} answer
   */
  #hear(answer) {
    this.backups.version = answer.version;
    this.page.state = answer.state;
    this.page.setLabels(answer.labels);
    return answer;
  }

  #statusChanged() {
    if (this.saver.status === "conflict") this.dialog.showModal();
    this.#recover();
    this.page.repaint();
  }

  #listen() {
    const { saver, stopwatch } = this;
    for (const type of ["keydown", "pointerdown", "pointermove", "wheel"]) {
      addEventListener(type, () => stopwatch.input(performance.now()), { passive: true });
    }
    const report = () => (saver.pending || stopwatch.seconds > this.#reported) && saver.save();
    setInterval(report, REPORT_MS);
    addEventListener("online", () => saver.save());
    addEventListener("focus", () => saver.save());
    document.addEventListener("visibilitychange", () => {
      if (!document.hidden) return;
      stopwatch.stop();
      this.backups.place = this.page.state === "submitted" ? null : this.page.editor.cursor;
      report();
    });
    addEventListener("beforeunload", (event) => {
      // A save on its way outlives the page. Any other edit would wait in this browser alone.
      if (saver.pending && !(saver.ready && this.backups.working)) {
        event.preventDefault();
      }
    });
    byId("show-conflict").addEventListener("click", () => {
      byId("list").focus(); // The dialog gives the focus back, and this button will be gone.
      this.dialog.showModal();
    });
    this.dialog.addEventListener("submit", ({ submitter }) => {
      void saver.resolve(submitter?.getAttribute("value") === "both" ? "both" : "theirs");
    });
  }
}

// Saves a page's working copies when it is hidden, focused or back online, and shows their status.

import { byId, make, setAttribute, setText } from "./dom.js";

/** @import { Clash } from "../state/merging.js" */
/** @import { Status } from "../state/saver.js" */
/** @import { WorkingCopy } from "./copy.js" */
/** @import { AnyPage } from "./workbench.js" */

const REPORT_MS = 30_000;
const KEPT = "Your edits are kept in this browser, and are saved as soon as";
const AT_RISK = "Keep this tab open: your edits are saved as soon as";
/** @type {Status[]} */
const WORST_FIRST = ["gone", "conflict", "signed-out", "refused", "offline", "saving", "saved"];

export class Saving {
  dialog = byId("conflict-dialog", HTMLDialogElement);

  /** @param {AnyPage} page */
  constructor(page) {
    this.page = page;
    this.savers = page.copies.map(({ saver }) => saver);
    for (const copy of page.copies) {
      copy.onStatus = () => copy.saver.status === "conflict" && this.#ask();
    }
    this.#listen();
  }

  /** @returns {Promise<boolean>} Whether the server has everything. */
  async save() {
    return (await Promise.all(this.savers.map((saver) => saver.save()))).every(Boolean);
  }

  paint() {
    const { copies, noun } = this.page;
    const [{ status, reason, answered, pending }] = this.savers.toSorted(
      (a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status),
    );
    const safety = copies.every(({ backups }) => backups.working) ? KEPT : AT_RISK;
    const [word, trouble] = {
      saved: ["Saved", ""],
      saving: ["Saving…", ""],
      offline: [
        pending ? "Not saved" : "Offline",
        answered
          ? `${reason} ${safety} that is mended.`
          : `No answer from the server. ${safety} it is back.`,
      ],
      "signed-out": ["Not saved", `You are logged out. ${safety} you are back in.`],
      gone: ["Not saved", `${reason} Edits made here cannot be saved.`],
      conflict: ["Not saved", `This ${noun} was also changed somewhere else.`],
      refused: ["Not saved", `The server refused the last edit. ${reason} Undo it to go on.`],
    }[status];
    setAttribute(byId("save-state"), "data-status", status);
    setText(byId("save-state"), word);
    setText(byId("trouble-text"), trouble);
    byId("trouble").hidden = !trouble;
    byId("sign-in").hidden = status !== "signed-out";
    byId("leave").hidden = status !== "gone";
    byId("show-conflict").hidden = status !== "conflict";

    const [text, tone = ""] = this.#state();
    setText(byId("state"), text);
    setAttribute(byId("state"), "class", `chip ${tone}`);
  }

  #state() {
    const { copies, adjudicating } = this.page;
    const open = copies.filter(({ standing }) => standing.state !== "submitted");
    if (!open.length) return [adjudicating ? "Adjudicated" : "Submitted", "ok"];
    if (open.some(({ standing }) => standing.state === "skipped")) return ["Skipped", "warn"];
    const again = open.find(({ submittedBefore }) => submittedBefore)?.standing.state;
    if (again === "assigned") return ["Another pass", "accent"];
    if (again && again !== "opened") return ["Changes not submitted", "warn"];
    if (adjudicating) return ["Adjudicating", "accent"];
    const blank = copies.filter(({ data }) => data.annotation.started_from === "blank");
    if (blank.some(({ standing }) => !standing.blind)) return ["No longer blind", "warn"];
    return [blank.length === copies.length ? "Blind" : blank.length ? "Partly blind" : "Draft"];
  }

  #ask() {
    const rows = this.page.copies.flatMap((copy) =>
      copy.saver.clashes.map((clash) => this.#row(copy, clash)),
    );
    byId("clash-rows").replaceChildren(...rows);
    byId("clashes").hidden = !rows.length;
    byId("no-clashes").hidden = rows.length > 0;
    if (!this.dialog.open) this.page.openDialog(this.dialog);
  }

  /**
   * @param {WorkingCopy} copy
   * @param {Clash} clash
   */
  #row(copy, { range, mine, theirs }) {
    /** @param {Clash["mine"]} version */
    const worded = (version) => {
      if (!version.length) return "nothing";
      if (typeof version === "string") return `“${version}”`;
      const parts = version.map(({ start, end, label }) =>
        [copy.labels.get(label).name, this.page.extentOf(copy, [start, end])].join(" "),
      );
      return parts.join(", ");
    };
    const cells = [this.page.placeOf(copy, range), worded(mine), worded(theirs)];
    return make("tr", "", ...cells.map((text) => make("td", "", text)));
  }

  #listen() {
    const { page } = this;
    const { copies, stopwatch } = page;
    for (const type of ["keydown", "pointerdown", "pointermove", "wheel"]) {
      addEventListener(type, () => stopwatch.input(performance.now()), { passive: true });
    }
    const report = () => copies.forEach((copy) => copy.unreported && copy.saver.save());
    setInterval(report, REPORT_MS);
    addEventListener("online", () => this.save());
    addEventListener("focus", () => this.save());
    document.addEventListener("visibilitychange", () => {
      if (!document.hidden) return;
      stopwatch.stop();
      copies[0].backups.place = copies[0].standing.state === "submitted" ? null : page.cursor;
      report();
    });
    addEventListener("beforeunload", (event) => {
      // A save on its way outlives the page. Any other edit would wait in this browser alone.
      for (const { saver, backups } of copies) {
        const safe = saver.status === "gone" || (saver.ready && backups.working);
        if (saver.pending && !safe) event.preventDefault();
      }
    });
    byId("show-conflict").addEventListener("click", () => {
      page.focus(); // The dialog gives the focus back, and this button will be gone.
      this.#ask();
    });
    this.dialog.addEventListener("submit", ({ submitter }) => {
      const keep = submitter?.getAttribute("value") === "both" ? "both" : "theirs";
      for (const saver of this.savers) void saver.resolve(keep);
    });
  }
}

// The dialog of earlier submissions, to view beside the draft or to restore.

import { Failure } from "../state/saver.js";
import { call } from "./api.js";
import { button, byId, counted, make, setText } from "./dom.js";

/** @import { Submission, WorkingCopy } from "./copy.js" */
/** @import { AnyPage } from "./workbench.js" */

const SOME =
  "Restoring replaces your draft's labels and comments, and can be undone. It counts once you submit.";
const NONE = "None yet. Each time you submit, it is kept here.";
const UNITS = { segments: "segment", episodes: "episode", tag: "tag" };

/** @param {AnyPage} page */
export async function showHistory(page) {
  const [note, list] = [byId("history-note"), byId("history")];
  list.replaceChildren();
  setText(note, "Loading…");
  page.openDialog(byId("history-dialog", HTMLDialogElement));
  const items = [];
  try {
    for (const copy of page.copies) {
      for (let number = 1, more = true; more; number++) {
        /** @type {{ results: (Submission & { restores: Submission["segments"] })[], next: string | null }} */
        const { results, next } = await call("GET", `${copy.url}history/?page=${number}`);
        for (const submission of results) {
          items.push(item(page, copy, copy.read({ ...submission, segments: submission.restores })));
        }
        more = Boolean(next);
      }
    }
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return setText(note, error.message);
  }
  setText(note, items.length ? SOME : NONE);
  list.replaceChildren(...items);
  list.querySelector("button")?.focus();
}

/**
 * @param {AnyPage} page
 * @param {WorkingCopy} copy
 * @param {Submission} submission
 */
function item(page, copy, submission) {
  const { created_at, author, guide_version, segments, comments } = submission;
  const { draft, data } = copy;
  const dialog = byId("history-dialog", HTMLDialogElement);
  const date = new Date(created_at);
  const when = date.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const differing =
    segments.filter((segment) => !copy.holds(draft.segments, segment)).length ||
    draft.segments.length - segments.length;
  const facts = [
    ...(page.copies.length > 1 ? [data.title] : []),
    ...(page.adjudicating ? [author] : []),
    counted(segments.length, UNITS[data.layer.kind]),
    ...(comments.length ? [counted(comments.length, "comment")] : []),
    differing ? `${differing} different from your draft` : "same labels as your draft",
    ...(guide_version ? [`guide version ${guide_version}`] : []),
  ];
  const view = () => {
    dialog.close();
    page.compare(copy, submission, date.toLocaleDateString([], { month: "short", day: "numeric" }));
  };
  const restore = () => {
    copy.restore(submission);
    dialog.close();
    page.say(`Restored the submission of ${when}.`);
  };
  const about = make("div", "", when, make("div", "muted small", facts.join(" · ")));
  return make("li", "", about, button("", view, "View"), button("", restore, "Restore"));
}

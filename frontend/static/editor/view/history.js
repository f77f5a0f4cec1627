// The dialog of earlier submissions, to view beside the draft or to restore.

import { Failure } from "../state/saver.js";
import { call } from "./api.js";
import { button, byId, counted, make, setText } from "./dom.js";

/** @import { Page, Submission } from "./page.js" */

const SOME = "Restoring changes your draft only, and can be undone. It counts once you submit.";
const NONE = "None yet. Each time you submit, it is kept here.";

/** @param {Page} page */
export async function showHistory(page) {
  const [note, list] = [byId("history-note"), byId("history")];
  list.replaceChildren();
  setText(note, "Loading…");
  byId("history-dialog", HTMLDialogElement).showModal();
  /** @type {Submission[]} */
  const submissions = [];
  try {
    for (let number = 1, more = true; more; number++) {
      const answer = await call("GET", `${page.data.urls.annotation}history/?page=${number}`);
      submissions.push(...answer.results);
      more = Boolean(answer.next);
    }
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return setText(note, error.message);
  }
  setText(note, submissions.length ? SOME : NONE);
  list.replaceChildren(...submissions.map((submission) => item(page, submission)));
  list.querySelector("button")?.focus();
}

/**
 * @param {Page} page
 * @param {Submission} submission
 */
function item(page, { created_at, author, guide_version, segments, comments }) {
  const dialog = byId("history-dialog", HTMLDialogElement);
  const date = new Date(created_at);
  const when = date.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const differing = segments.filter((segment) => !page.holds(page.draft.segments, segment));
  const facts = [
    ...(page.adjudicating ? [author] : []),
    counted(segments.length, "segment"),
    differing.length ? `${differing.length} unlike your draft` : "same as your draft",
    ...(guide_version ? [`guide version ${guide_version}`] : []),
  ];
  const view = () => {
    const name = date.toLocaleDateString([], { month: "short", day: "numeric" });
    page.stopComparing();
    page.sides.push({ name, segments, comments, earlier: true });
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

// Everything that a key or a button can do. The help dialog is made from this table.

import { overlapping } from "../state/segments.js";
import { byId, counted } from "./dom.js";

/** @import { Saver } from "../state/saver.js" */
/** @import { Dialogs } from "./dialogs.js" */
/** @import { Finder } from "./finder.js" */
/** @import { List } from "./list.js" */
/** @import { Page } from "./page.js" */

/**
 * @typedef {object} Command
 * @property {string[]} keys As `keyName` gives them. The help shows the first two.
 * @property {string} help
 * @property {(extend: boolean) => unknown} run Gives false if there was nothing to do.
 * @property {string} [otherwise] What to say then.
 * @property {boolean} [extends] Whether it selects a range with Shift held.
 * @property {number} [margin] Rows kept in view around the cursor; without one, no scrolling.
 */

/**
 * @param {{ page: Page, list: List, finder: Finder, dialogs: Dialogs, saver: Saver }} parts
 * @returns {Record<string, Record<string, Command>>} By heading, then by name.
 */
export function commandsFor({ page, list, finder, dialogs, saver }) {
  const { editor, review } = page;
  /** @type {(keys: string[], help: string, run: Command["run"], margin?: number) => Command} */
  const move = (keys, help, run, margin = 4) => ({ keys, help, run, margin, extends: true });
  /** @type {(keys: string[], help: string, run: Command["run"], otherwise?: string, margin?: number) => Command} */
  const act = (keys, help, run, otherwise, margin = 0) => ({ keys, help, run, otherwise, margin });

  function acceptScreen() {
    const [top, bottom] = list.visible;
    const shown = overlapping(editor.segments, [top, bottom]);
    const cut = shown.at(-1);
    // A segment that runs off the bottom is accepted on the screen that shows its end.
    const end = cut && cut.end > bottom ? cut.start : bottom;
    if (end > top) editor.accept([top, end]);
    editor.moveTo(end > top ? end : bottom);
    list.scrollTo(list.yOf(editor.cursor));
    if (bottom === editor.length) page.say("That was the last screen. Ctrl+Enter submits.");
  }

  function repeat() {
    const count = editor.repeat();
    page.say(`Corrected ${counted(count, "similar place")}. Z undoes that.`);
    return count > 0;
  }

  function toggleGuide() {
    const guide = byId("guide");
    guide.hidden = !guide.hidden;
    document
      .querySelector("[aria-controls=guide]")
      ?.setAttribute("aria-expanded", String(!guide.hidden));
  }

  function comment() {
    if (!byId("comment").checkVisibility()) toggleGuide();
    page.paint();
    byId("comment").focus();
  }

  function dismiss() {
    if (editor.anchor !== null) editor.anchor = null;
    else if (list.unfolded) void list.toggleRaw(list.unfolded.action);
    else if (page.matches.length) finder.clear();
    else page.sides = page.sides.filter(({ earlier }) => !earlier);
  }

  const noNeighbour = "There is no segment on that side.";
  const noMatch = "Search first, with F.";
  const next = page.adjudicating ? "Next dispute" : "Next gap, or next least sure segment";
  return {
    "Move (with Shift: select a range)": {
      down: move(["ArrowDown"], "Next action", (extend) =>
        editor.moveTo(editor.cursor + 1, extend),
      ),
      up: move(["ArrowUp"], "Previous action", (extend) =>
        editor.moveTo(editor.cursor - 1, extend),
      ),
      next: move(["ArrowRight", "j"], "Next segment", (extend) => editor.moveBySegment(1, extend)),
      previous: move(["ArrowLeft", "k"], "Previous segment", (extend) =>
        editor.moveBySegment(-1, extend),
      ),
      pageDown: move(["PageDown"], "Next screen", (extend) => list.turnPage(1, extend), 0),
      pageUp: move(["PageUp"], "Previous screen", (extend) => list.turnPage(-1, extend), 0),
      first: move(["Home"], "First action", (extend) => editor.moveTo(0, extend)),
      last: move(["End"], "Last action", (extend) => editor.moveTo(editor.length, extend)),
    },
    Edit: {
      accept: act(["Enter"], "Accept the segment and go on", () => editor.accept(), "", 4),
      acceptScreen: act(["Space"], "Accept the screen and turn the page", acceptScreen),
      split: act(
        ["s"],
        "Split before this action",
        () => editor.split(),
        "A split goes on a later action of a segment.",
      ),
      merge: act(
        ["m"],
        "Merge with the next, or merge the range",
        () => editor.merge(1),
        noNeighbour,
      ),
      mergeUp: act(
        ["Shift+m"],
        "Merge with the previous segment",
        () => editor.merge(-1),
        noNeighbour,
      ),
      giveUp: act(
        ["u"],
        "Give rows down to here to the segment above",
        () => editor.give(-1),
        noNeighbour,
      ),
      giveDown: act(
        ["d"],
        "Give rows from here on to the segment below",
        () => editor.give(1),
        noNeighbour,
      ),
      clear: act(
        ["Delete", "Backspace"],
        "Remove the label",
        () => editor.clear(),
        "There is no label here.",
      ),
      repeat: act(
        ["r"],
        "Repeat the correction in similar places",
        repeat,
        "No place is like your last correction.",
      ),
      undo: act(["z", "Ctrl+z"], "Undo", () => editor.undo(), "Nothing to undo."),
      redo: act(
        ["Shift+z", "Ctrl+y", "Ctrl+Shift+z"],
        "Redo",
        () => editor.redo(),
        "Nothing to redo.",
      ),
    },
    Find: {
      nextOpen: act(
        ["n"],
        next,
        () => review.next(),
        "Nothing is left open. Ctrl+Enter submits.",
        6,
      ),
      back: act(
        ["Shift+n"],
        "Back to the one before",
        () => review.back(),
        "There is none before.",
        6,
      ),
      goTo: {
        keys: ["g"],
        help: "Go to a row on the screen: then press the key beside it",
        run: () => (list.keysFrom = list.visible[0]),
      },
      search: {
        keys: ["f", "/", "Ctrl+f"],
        help: "Search, or jump to a time (4:30) or action (#120)",
        run: () => finder.open(),
      },
      nextMatch: act([".", "F3"], "Next match", () => finder.step(1), noMatch),
      previousMatch: act([",", "Shift+F3"], "Previous match", () => finder.step(-1), noMatch),
      raw: act(["o"], "Open the raw actions behind this row", () => list.toggleRaw(editor.cursor)),
      dismiss: { keys: ["Escape"], help: "End the range, search or comparison", run: dismiss },
    },
    "This list": {
      submit: act(
        ["Ctrl+Enter"],
        page.adjudicating ? "Save as gold" : "Submit, and go to the next list",
        () => dialogs.askToSubmit(),
      ),
      comment: act(["c"], "Comment on the segment", comment),
      guide: { keys: ["Shift+g"], help: "Show the guide beside the list", run: toggleGuide },
      newLabel: act(
        ["Shift+l"],
        "Create a label",
        () => dialogs.open("label-dialog"),
        "In this project, only admins create labels.",
      ),
      history: {
        keys: ["Shift+h"],
        help: "View or restore earlier submissions",
        run: () => dialogs.showHistory(),
      },
      skip: act(
        ["Shift+x"],
        "Skip this list, with a reason",
        () => !page.adjudicating && dialogs.open("skip-dialog"),
        "An adjudication is not skipped: just leave it.",
      ),
      save: {
        keys: ["Ctrl+s"],
        help: "Save now (it also saves by itself)",
        run: () => void saver.save(),
      },
      help: { keys: ["?", "F1"], help: "Show these keys", run: () => dialogs.open("help-dialog") },
    },
  };
}

// Everything that a key or a button can do. The help dialog is made from this table.

import { overlapping } from "../state/segments.js";
import { byId, counted } from "./dom.js";
import { shownKey } from "./help.js";
import { showHistory } from "./history.js";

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
 * @property {number} [margin] Rows kept in view around the cursor afterwards.
 * @property {boolean} [still] Whether the list stays where it is, even with the cursor out of sight.
 * @property {boolean} [whileTyping] Whether its key also works in a text box.
 */

/**
 * @param {{ page: Page, list: List, finder: Finder, dialogs: Dialogs, saver: Saver }} parts
 * @returns {Record<string, Record<string, Command>>} By heading, then by name.
 */
export function commandsFor({ page, list, finder, dialogs, saver }) {
  const { editor, review } = page;
  /** @type {(keys: string[], help: string, run: Command["run"], more?: Partial<Command>) => Command} */
  const act = (keys, help, run, more) => ({ keys, help, run, ...more });
  /** @type {typeof act} */
  const move = (keys, help, run, more) =>
    act(keys, help, run, { extends: true, margin: 4, ...more });
  const submits = `${shownKey("Ctrl+Enter")} submits.`;

  function acceptScreen() {
    const [top, bottom] = list.visible;
    const shown = overlapping(editor.segments, [top, bottom]);
    const cut = shown.at(-1);
    // A segment that runs off the bottom is accepted on the screen that shows its end.
    const end = cut && cut.end > bottom ? cut.start : bottom;
    if (end > top) editor.accept([top, end]);
    editor.moveTo(end > top ? end : bottom);
    list.scrollTo(list.yOf(editor.cursor));
    if (bottom === editor.length) page.say(`That was the last screen. ${submits}`);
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
    else if (finder.input.value) finder.clear();
    else page.stopComparing();
  }

  const still = true;
  const noNeighbour = { otherwise: "There is no segment on that side." };
  const noMatch = { otherwise: "Search first, with F." };
  const next = page.adjudicating ? "Next dispute" : "Next gap, or next least sure segment";
  const submit = page.adjudicating ? "Save as gold" : "Submit, and go to the next list";
  // prettier-ignore
  return {
    "Move (with Shift: select a range)": {
      down: move(["ArrowDown"], "Next action", (extend) => editor.moveTo(editor.cursor + 1, extend)),
      up: move(["ArrowUp"], "Previous action", (extend) => editor.moveTo(editor.cursor - 1, extend)),
      next: move(["ArrowRight", "j"], "Next segment", (extend) => editor.moveBySegment(1, extend)),
      previous: move(["ArrowLeft", "k"], "Previous segment", (extend) => editor.moveBySegment(-1, extend)),
      pageDown: move(["PageDown"], "Next screen", (extend) => list.turnPage(1, extend), { margin: 0 }),
      pageUp: move(["PageUp"], "Previous screen", (extend) => list.turnPage(-1, extend), { margin: 0 }),
      first: move(["Home", "Ctrl+ArrowUp", "Ctrl+Home"], "First action", (extend) => editor.moveTo(0, extend)),
      last: move(["End", "Ctrl+ArrowDown", "Ctrl+End"], "Last action", (extend) => editor.moveTo(editor.length, extend)),
    },
    Edit: {
      accept: act(["Enter"], "Accept the segment and go on", () => editor.accept(), { margin: 4 }),
      acceptScreen: act(["Space"], "Accept the screen and turn the page", acceptScreen),
      split: act(["s"], "Split before this action", () => editor.split(),
        { otherwise: "A split goes on a later action of a segment." }),
      merge: act(["m"], "Merge with the next, or merge the range", () => editor.merge(1), noNeighbour),
      mergeUp: act(["Shift+m"], "Merge with the previous segment", () => editor.merge(-1), noNeighbour),
      giveUp: act(["u"], "Give rows down to here to the segment above", () => editor.give(-1), noNeighbour),
      giveDown: act(["d"], "Give rows from here on to the segment below", () => editor.give(1), noNeighbour),
      clear: act(["Delete", "Backspace"], "Remove the label", () => editor.clear(),
        { otherwise: "There is no label here." }),
      repeat: act(["r"], "Repeat the correction in similar places", repeat,
        { otherwise: "No place is like your last correction." }),
      undo: act(["z", "Ctrl+z"], "Undo", () => editor.undo(), { otherwise: "Nothing to undo." }),
      redo: act(["Shift+z", "Ctrl+y", "Ctrl+Shift+z"], "Redo", () => editor.redo(),
        { otherwise: "Nothing to redo." }),
    },
    Find: {
      nextOpen: act(["n"], next, () => review.next(),
        { otherwise: `Nothing is left open. ${submits}`, margin: 6 }),
      back: act(["Shift+n"], "Back to the one before", () => review.back(),
        { otherwise: "There is none before.", margin: 6 }),
      goTo: act(["g"], "Go to a row on the screen: then press the key beside it",
        () => (list.keysFrom = list.visible[0]), { still }),
      search: act(["f", "/", "Ctrl+f"], "Search, or jump to a time (4:30) or action (#120)",
        () => finder.open(), { still }),
      nextMatch: act([".", "F3"], "Next match", () => finder.step(1), noMatch),
      previousMatch: act([",", "Shift+F3"], "Previous match", () => finder.step(-1), noMatch),
      raw: act(["o"], "Open the raw actions behind this row", () => list.toggleRaw(editor.cursor)),
      dismiss: act(["Escape"], "End the range, search or comparison", dismiss, { still }),
    },
    "This list": {
      submit: act(["Ctrl+Enter"], submit, () => dialogs.askToSubmit(), { still, whileTyping: true }),
      comment: act(["c"], "Comment on the segment", comment),
      guide: act(["Shift+g"], "Show the guide beside the list", toggleGuide, { still }),
      newLabel: act(["Shift+l"], "Create a label", () => dialogs.open("label-dialog"),
        { otherwise: "In this project, only admins create labels." }),
      history: act(["Shift+h"], "View or restore earlier submissions", () => showHistory(page), { still }),
      skip: act(["Shift+x"], "Skip this list, with a reason", () => dialogs.open("skip-dialog"),
        { otherwise: "An adjudication is not skipped: just leave it.", still }),
      save: act(["Ctrl+s"], "Save now (it also saves by itself)", () => saver.save(),
        { still, whileTyping: true }),
      help: act(["?", "F1"], "Show these keys", () => dialogs.open("help-dialog"), { still }),
    },
  };
}

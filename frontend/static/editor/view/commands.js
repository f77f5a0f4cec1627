// Everything that a key or a button can do. The help dialog is made from this table.

import { ROW_KEYS } from "../state/keys.js";
import { overlapping } from "../state/segments.js";
import { act, Controls, throughDisputes } from "./controls.js";
import { counted } from "./dom.js";
import { listKeys, shownKey } from "./help.js";

/** @import { Board } from "./board.js" */
/** @import { Commands } from "./controls.js" */
/** @import { Dialogs } from "./dialogs.js" */
/** @import { Finder } from "./finder.js" */
/** @import { List } from "./list.js" */
/** @import { Page } from "./page.js" */

/** @typedef {{ page: Page, list: List, board: Board, finder: Finder, dialogs: Dialogs }} Parts */

/** @param {Parts} parts */
export function listenToCommands(parts) {
  const { page, list, finder } = parts;
  const { editor } = page;
  /** @param {number} id */
  const label = (id) => ({ run: () => editor.label(id), margin: editor.segment ? 0 : 4 });
  /** @param {number} index */
  const pick = (index) => page.sides[index] && { run: () => page.pick(page.sides[index]) };

  /**
   * Space pauses while the game plays, and Enter steps during a search. Neither then accepts.
   * @param {string} name
   */
  function whilePlayingOrSearching(name) {
    if (name === "Space" && page.clock.playing) return { run: () => page.clock.pause() };
    const step = page.query && { Enter: 1, "Shift+Enter": -1 }[name];
    const otherwise = "No match is left. Esc ends the search.";
    return step ? { run: () => finder.step(step), otherwise, margin: 4 } : undefined;
  }

  const commands = commandsFor(parts);
  new Controls(page, commands, {
    // The second key of "go to". One that names no row only ends it.
    first(name) {
      const first = list.keysFrom;
      list.keysFrom = null;
      if (first === null) return whilePlayingOrSearching(name);
      const action = first + ROW_KEYS.indexOf(name);
      const named = action >= first && action < list.visible[1];
      return { run: () => named && editor.moveTo(action), still: true };
    },
    forKey(name) {
      const found = page.labels.withKey(name);
      return found ? label(found.id) : pick(page.sideKeys.indexOf(name));
    },
    forButton: (data) => (data.label ? label(Number(data.label)) : pick(Number(data.side))),
    after({ margin = 0, still }) {
      if (!still) list.reveal(margin);
      page.review.see([editor.cursor, editor.cursor + 1]);
    },
  });
  const sides = {
    keys: ["q", "W…"],
    help: "Take an annotator's version, by the key above their column",
  };
  const labelling = { keys: ["1…0"], help: "Label the segment or range" };
  listKeys({
    ...commands,
    Edit: { labelling, ...(page.adjudicating && { sides }), ...commands.Edit },
  });
}

/**
 * @param {Parts} parts
 * @returns {Commands}
 */
function commandsFor({ page, list, board, finder, dialogs }) {
  const { editor, review } = page;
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
    if (end > top) editor.acceptUndisputed([top, end]);
    editor.moveTo(end > top ? end : bottom);
    list.scrollTo(list.yOf(editor.cursor));
    const open = review.openDisputes().length;
    const left = open ? `N leads to ${counted(open, "open dispute")}.` : submits;
    if (bottom === editor.length) page.say(`That was the last screen. ${left}`);
  }

  function repeat() {
    const count = editor.repeat();
    page.say(`Corrected ${counted(count, "similar place")}. Z undoes that.`);
    return count > 0;
  }

  function dismiss() {
    if (editor.anchor !== null) editor.anchor = null;
    else if (list.unfolded) void list.toggleRaw(list.unfolded.action);
    else if (page.query) finder.clear();
    else page.stopComparing();
  }

  const [still, repeats] = [true, true];
  const noNeighbour = { otherwise: "There is no segment on that side." };
  const noBoundary = {
    otherwise: "A boundary needs a segment on each side, and leaves both a row. M merges them.",
    repeats,
  };
  const noMatch = { otherwise: "Search first, with F." };
  const next = page.adjudicating
    ? "Next open dispute"
    : "Next gap, or next least confident segment";
  const settled = editor.disputes.length ? " Shift+D goes through the settled disputes." : "";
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
      accept: act(["Enter"], "Accept the segment and go on", () => editor.accept(), { margin: 4, repeats }),
      acceptScreen: act(["Space"], "Accept the screen and turn the page; or pause the game", acceptScreen),
      split: act(["s"], "Split before this action", () => editor.split(),
        { otherwise: "A split goes on a later action of a segment." }),
      merge: act(["m"], "Merge with the next, or merge the range", () => editor.merge(1), noNeighbour),
      mergeUp: act(["Shift+m"], "Merge with the previous segment", () => editor.merge(-1), noNeighbour),
      boundaryDown: act(["u"], "Move the upper boundary down, to below this row", () => editor.boundaryToCursor(-1), noBoundary),
      boundaryUp: act(["d"], "Move the lower boundary up, to above this row", () => editor.boundaryToCursor(1), noBoundary),
      clear: act(["Delete", "Backspace"], "Remove the label", () => editor.clear(),
        { otherwise: "There is no label here." }),
      repeat: act(["r"], "Repeat the correction in similar places", repeat,
        { otherwise: "No other segment is like your last correction." }),
      undo: act(["z", "Ctrl+z"], "Undo", () => editor.undo(), { otherwise: "Nothing to undo.", repeats }),
      redo: act(["Shift+z", "Ctrl+y", "Ctrl+Shift+z"], "Redo", () => editor.redo(),
        { otherwise: "Nothing to redo.", repeats }),
    },
    Find: {
      nextOpen: act(["n"], next, () => review.next(),
        { otherwise: `Nothing is left open. ${submits}${settled}`, margin: 6, repeats }),
      back: act(["Shift+n"], "Back to the one before", () => review.back(),
        { otherwise: "There is none before.", margin: 6 }),
      ...(page.adjudicating && throughDisputes((step) => review.stepDispute(step))),
      goTo: act(["g"], "Go to a row on the screen: then press the key beside it",
        () => (list.keysFrom = list.visible[0]), { still }),
      search: act(["f", "/", "Ctrl+f"], "Search, or jump to a time (4:30) or action (#120)",
        () => finder.open(), { still }),
      nextMatch: act([".", "F3"], "Next match", () => finder.step(1), noMatch),
      previousMatch: act([",", "Shift+F3"], "Previous match", () => finder.step(-1), noMatch),
      raw: act(["o"], "Show this row's raw actions", () => list.toggleRaw(editor.cursor)),
      play: act(["Shift+Space"], "Play the game from here, or pause it", () => board.toggle(), { repeats }),
      watch: act(["Shift+w"], "Open the game's page at this time", () => board.link.click(), { still }),
      dismiss: act(["Escape"], "End the range, search or comparison", dismiss, { still }),
    },
    "This list": dialogs.commands,
  };
}

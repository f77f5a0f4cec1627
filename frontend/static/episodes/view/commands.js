// Everything that a key or a button can do. The help dialog is made from this table.

import { act, Controls, throughDisputes } from "../../editor/view/controls.js";
import { listKeys, shownKey } from "../../editor/view/help.js";
import { openTab } from "../../game/events.js";

/** @import { Commands } from "../../editor/view/controls.js" */
/** @import { Dialogs } from "../../editor/view/dialogs.js" */
/** @import { Page } from "./page.js" */

// The game page obeys these itself.
const WATCHING = {
  play: { keys: ["Space"], help: "Play or pause" },
  step: { keys: ["ArrowLeft", "ArrowRight"], help: "Back or forward 5 s; with Shift, 1 s" },
  speed: { keys: ["−", "="], help: "Slower or faster" },
  jump: { keys: ["[", "]"], help: "Previous or next fight or moment" },
  zoom: { keys: ["f"], help: "Zoom the map to the action, or out" },
  ends: { keys: ["Home", "End"], help: "The game's start or end" },
};

/**
 * @param {Page} page
 * @param {Dialogs} dialogs
 */
export function listenToCommands(page, dialogs) {
  const { editor, review } = page;
  const commands = commandsFor(page, dialogs);
  /** @param {number} index */
  const take = (index) => ({
    run() {
      const { segments, earlier } = page.copy.sides[index];
      if (!earlier) editor.select(review.disputeAt(editor.place) ?? editor.place);
      if (!editor.take(segments)) return false;
      return earlier || page.goOn();
    },
    otherwise: "Select a dispute first, with N.",
  });

  new Controls(page, commands, {
    forKey(name) {
      const found = page.labelFor(name);
      if (found) return { run: () => page.apply(found.label, found.copy) };
      return page.sideKeys.includes(name) ? take(page.sideKeys.indexOf(name)) : undefined;
    },
    forButton({ copy, label, relabel, side, player }) {
      const on = page.copies[Number(copy)];
      if (label) return { run: () => page.apply(Number(label), on), repeats: !on.tag };
      if (relabel) return { run: () => editor.reshape({ label: Number(relabel) }) };
      if (player) return { run: () => ([editor.player, editor.place] = [Number(player), null]) };
      return side ? take(Number(side)) : undefined;
    },
    after(handler) {
      page.relabelling = handler === commands.Edit.relabel && Boolean(editor.episode);
    },
  });
  const marking = { keys: ["1…5"], help: "A label's key begins an episode; again, it ends it" };
  const tagging = { keys: ["Q…"], help: "A tag's key picks it for the current player" };
  const sides = { keys: ["q", "W…"], help: "Take a person's version, by the key beside it" };
  const first = { marking, tagging, ...(page.adjudicating && { sides }) };
  listKeys({ Watch: WATCHING, ...commands, Edit: { ...first, ...commands.Edit } });
}

/**
 * @param {Page} page
 * @param {Dialogs} dialogs
 * @returns {Commands}
 */
function commandsFor(page, dialogs) {
  const { editor, review, clock } = page;

  function accept() {
    const { place, episode } = editor;
    if (place?.copy.tag && !episode) return false;
    editor.accept();
    return page.goOn();
  }

  function reject() {
    const { place, episode } = editor;
    const asked = page.adjudicating ? review.disputeAt(place) : episode && !episode.confirmed;
    if (!editor.remove() && !(asked && editor.take([]))) return false;
    // A tag still has to be picked, so the selection stays on it.
    if (place?.copy.tag) return true;
    if (asked) return page.goOn();
    return editor.select(null);
  }

  /** @param {number | undefined} loop */
  function returnTo(loop) {
    if (loop === undefined) return false;
    if (!editor.place?.copy.tag) clock.seek(loop / page.rate);
    return clock.pause();
  }

  /** @param {1 | -1} step */
  function stepDispute(step) {
    editor.select(review.disputeAt(editor.place) ?? editor.place);
    return page.visit(review.disputes, step);
  }

  function relabel() {
    page.say("Now press the new label's key.");
    return Boolean(editor.episode);
  }

  const shared = dialogs.commands;
  function comment() {
    openTab("review");
    shared.comment.run(false);
  }

  function dismiss() {
    if (page.relabelling) return;
    if (editor.begun.length) editor.begun = [];
    else if (editor.place) editor.select(null);
    else page.stopComparing();
  }

  const repeats = true;
  const unselected = { otherwise: "Select an episode first: click it, or press J." };
  const none = { otherwise: "There is no episode yet.", repeats };
  const settled = review.disputes.length ? " Shift+D goes through the settled disputes." : "";
  const nothingOpen = {
    otherwise: `Nothing is left open. ${shownKey("Ctrl+Enter")} submits.${settled}`,
    repeats,
  };
  const open = page.adjudicating ? "dispute" : "proposal";
  // prettier-ignore
  return {
    Edit: {
      accept: act(["Enter"], `Accept, and play the next ${open}`, accept, { otherwise: "Pick a label for it." }),
      reject: act(["Delete", "Backspace"], "Reject or delete", reject, unselected),
      relabel: act(["r"], "Relabel: then press the label's key", relabel, unselected),
      start: act([","], "Start the episode here", () => editor.reshape({ start: page.cursor }),
        { otherwise: "Select an episode, and go to a time before its end." }),
      end: act(["."], "End the episode here", () => editor.reshape({ end: page.cursor }),
        { otherwise: "Select an episode, and go to a time after its start." }),
      split: act(["s"], "Split the episode here", () => editor.split(page.cursor),
        { otherwise: "Select an episode, and go to a time inside it." }),
      merge: act(["m"], "Merge with the next on its track", () => editor.join(),
        { otherwise: "Select an episode that has a later one on its track." }),
      undo: act(["z", "Ctrl+z"], "Undo", () => returnTo(editor.undo()), { otherwise: "Nothing to undo.", repeats }),
      redo: act(["Shift+z", "Ctrl+y", "Ctrl+Shift+z"], "Redo", () => returnTo(editor.redo()),
        { otherwise: "Nothing to redo.", repeats }),
    },
    Select: {
      nextOpen: act(["n"], `Play the next ${open}`, () => page.visit(review.open, 1), nothingOpen),
      back: act(["Shift+n"], `Play the previous ${open}`, () => page.visit(review.open, -1), nothingOpen),
      ...(page.adjudicating && throughDisputes(stepDispute)),
      next: act(["j"], "Play the next episode", () => page.visit(review.all, 1), none),
      previous: act(["k"], "Play the previous episode", () => page.visit(review.all, -1), none),
      again: act(["o"], "Play the selected episode once more", () => page.play(), unselected),
      nextPlayer: act(["ArrowDown"], "Next player", () => editor.switchPlayer(1)),
      previousPlayer: act(["ArrowUp"], "Previous player", () => editor.switchPlayer(-1)),
      dismiss: act(["Escape"], "Cancel a begun episode, the selection or the comparison", dismiss),
    },
    "This game": { ...shared, comment: { ...shared.comment, run: comment } },
  };
}

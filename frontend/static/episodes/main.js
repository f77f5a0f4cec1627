// Starts annotating, or adjudicating, a game's episodes and tags on the game page.

import { CommentBox } from "../editor/view/comment.js";
import { Dialogs } from "../editor/view/dialogs.js";
import { byId, counted } from "../editor/view/dom.js";
import { News } from "../editor/view/news.js";
import { Saving } from "../editor/view/saving.js";
import { openTab } from "../game/events.js";
import { page as game } from "../game/main.js";
import { listenToCommands } from "./view/commands.js";
import { Page } from "./view/page.js";
import { Panel } from "./view/panel.js";
import { listenToPointer } from "./view/pointer.js";
import { Tracks } from "./view/tracks.js";

const { clock, scene } = await game;
const page = new Page(JSON.parse(byId("editor-data").textContent ?? ""), clock, scene);
const { editor, review, copies } = page;
// Ahead of the saving's own listener, so that an episode that was begun is saved with the rest.
addEventListener("beforeunload", () => editor.finish(page.cursor));
const [saving, news, tracks] = [new Saving(page), new News(page), new Tracks(page)];
listenToCommands(page, new Dialogs(page, saving, news));
listenToPointer(page, tracks);
const comment = new CommentBox(page, () => editor.commentPlace(page.cursor));
clock.listen(() => comment.paint());
// Keys are for annotating, also after a click on one of the game page's own controls.
for (const type of ["click", "change"]) {
  addEventListener(type, (event) => {
    const control = /** @type {Element} */ (event.target).closest(
      ".game-board :is(button, a, select)",
    );
    const byKeys = event instanceof MouseEvent && !event.detail;
    if (!control || byKeys || document.querySelector("dialog[open]")) return;
    if (type === "change" || !control.matches("select")) page.focus();
  });
}
page.views = [tracks, new Panel(page), comment, saving, news];

const asked = new URLSearchParams(location.search);
// A link to a comment counts loops.
if (!asked.has("t"))
  clock.seek((Number(asked.get("at") ?? copies[0].backups.place) || 0) / page.rate);
const { open } = review;
if (page.adjudicating) {
  const linked = asked.has("t") || asked.has("at");
  editor.select(
    (linked && review.soughtAt(page.cursor, asked.getAll("label"))) || (open[0] ?? null),
  );
  if (!linked && editor.place && !editor.place.copy.tag) clock.seek(editor.place.start / page.rate);
} else if (open.some((place) => editor.inside(place).length)) {
  page.message = `Press Enter to play the first of ${counted(open.length, "proposal")}.`;
} else page.message = "Press Space to play.";
openTab("review");
page.focus();
for (const copy of copies) copy.start();
page.paint();

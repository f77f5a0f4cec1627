// Starts the editor page.

import { parseTime } from "../game/clock.js";
import { Board } from "./view/board.js";
import { listenToCommands } from "./view/commands.js";
import { CommentBox } from "./view/comment.js";
import { Dialogs } from "./view/dialogs.js";
import { byId } from "./view/dom.js";
import { Finder } from "./view/finder.js";
import { List } from "./view/list.js";
import { News } from "./view/news.js";
import { Page } from "./view/page.js";
import { Panel } from "./view/panel.js";
import { listenToPointer } from "./view/pointer.js";
import { Saving } from "./view/saving.js";
import { Timeline } from "./view/timeline.js";

// Safari runs a module before the style sheets have come, and the list has to measure itself.
const styles = /** @type {NodeListOf<HTMLLinkElement>} */ (
  document.querySelectorAll("link[rel=stylesheet]")
);
if ([...styles].some(({ sheet }) => !sheet)) {
  await new Promise((loaded) => addEventListener("load", loaded));
}

const page = new Page(JSON.parse(byId("editor-data").textContent ?? ""));
const { editor, draft, review, copy } = page;
const list = new List(page);
const board = new Board(page, list);
const [saving, news, finder] = [new Saving(page), new News(page), new Finder(page, list)];
listenToCommands({ page, list, board, finder, dialogs: new Dialogs(page, saving, news) });
listenToPointer(page, list);
const comment = new CommentBox(page, () => ({ draft, action: editor.comment.action }));
const around = [new Timeline(page, list), board, new Panel(page), comment];
page.views = [finder, list, ...around, saving, news];

const [firstDispute] = review.openDisputes();
const time = parseTime(new URLSearchParams(location.search).get("t"));
// The game page rounds its times to a tenth of a second.
const asked = page.data.at ?? (time === null ? null : page.actions.at(time - 0.06));
editor.moveTo(asked ?? firstDispute?.[0] ?? copy.backups.place ?? review.frontier());
if (!draft.segments.length && !page.adjudicating) {
  page.message = "Move down to a segment's last action, then press its label's key.";
}
list.reveal(4);
list.element.focus();
copy.start();
page.paint();
requestAnimationFrame(() => setTimeout(() => board.load()));

// Starts the editor page.

import { commandsFor } from "./view/commands.js";
import { Controls } from "./view/controls.js";
import { Dialogs } from "./view/dialogs.js";
import { byId } from "./view/dom.js";
import { Finder } from "./view/finder.js";
import { listKeys } from "./view/help.js";
import { List } from "./view/list.js";
import { Minimap } from "./view/minimap.js";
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
const list = new List(page);
const saving = new Saving(page);
const finder = new Finder(page, list);
const { saver } = saving;
const dialogs = new Dialogs(page, saver);
const commands = commandsFor({ page, list, finder, dialogs, saver });
new Controls(page, list, commands);
listKeys(commands, page.adjudicating);
listenToPointer(page, list);
page.views = [list, new Timeline(page, list), new Minimap(page), new Panel(page), finder, saving];

const [firstDispute] = page.review.openDisputes();
const unfinished = firstDispute?.[0] ?? page.review.frontier();
page.editor.moveTo(page.data.at ?? saving.backups.place ?? unfinished);
if (!page.draft.segments.length && !page.adjudicating) {
  page.message = "Move down to a segment's last action, then press its label's key.";
}
list.reveal(4);
list.element.focus();
saving.start();
page.paint();

// Starts the editor page.

import { commandsFor } from "./view/commands.js";
import { Controls } from "./view/controls.js";
import { Dialogs } from "./view/dialogs.js";
import { byId } from "./view/dom.js";
import { Finder } from "./view/finder.js";
import { List } from "./view/list.js";
import { Minimap } from "./view/minimap.js";
import { Page } from "./view/page.js";
import { Panel } from "./view/panel.js";
import { listenToPointer } from "./view/pointer.js";
import { Saving } from "./view/saving.js";
import { Timeline } from "./view/timeline.js";

const page = new Page(JSON.parse(byId("editor-data").textContent ?? ""));
const list = new List(page);
const saving = new Saving(page);
const finder = new Finder(page, list);
const { saver } = saving;
const dialogs = new Dialogs(page, saver);
new Controls(page, list, commandsFor({ page, list, finder, dialogs, saver }));
listenToPointer(page, list);
page.views = [list, new Timeline(page, list), new Minimap(page), new Panel(page), finder, saving];

const place = page.data.at ?? saving.backups.place;
if (place !== null) page.editor.moveTo(place);
else if (page.review.openDisputes().length) page.editor.moveTo(page.review.openDisputes()[0][0]);
if (!page.draft.segments.length && !page.adjudicating) {
  page.message = "Move down to a segment's last action, then press its label's key.";
}
list.reveal(4);
list.element.focus();
void saving.recover();
page.paint();
performance.mark("editor-open");

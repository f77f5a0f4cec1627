// Turns key presses and button clicks into commands.

import { keyName, ROW_KEYS } from "../state/keys.js";
import { byId } from "./dom.js";
import { shownKey } from "./help.js";

/** @import { Command } from "./commands.js" */
/** @import { List } from "./list.js" */
/** @import { Page } from "./page.js" */

const MODIFIERS = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock"];

export class Controls {
  /**
   * @param {Page} page
   * @param {List} list
   * @param {Record<string, Record<string, Command>>} groups
   */
  constructor(page, list, groups) {
    this.page = page;
    this.list = list;
    /** @type {Record<string, Command>} */
    this.commands = Object.assign({}, ...Object.values(groups));
    this.byKey = new Map(
      Object.values(this.commands).flatMap((c) => c.keys.map((key) => [key, c])),
    );
    document.addEventListener("keydown", (event) => this.#onKey(event));
    document.addEventListener("click", (event) => this.#onClick(event));
    for (const control of document.querySelectorAll("[data-command]")) {
      const { help, keys } = this.commands[control.getAttribute("data-command") ?? ""];
      control.setAttribute("title", `${help} (${shownKey(keys[0])})`);
    }
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.defaultPrevented || MODIFIERS.includes(event.key)) return;
    if (document.querySelector("dialog[open]")) return;
    if (target.closest("input, textarea")) return this.#onKeyWhileTyping(event);
    const name = keyName(event);
    if (["Enter", "Space"].includes(name) && target.closest("button, a, summary")) return;
    if (/^(Arrow|Page|Home|End|Space)/.test(name) && target.closest("#guide")) return;

    const { keysFrom } = this.list;
    this.list.keysFrom = null;
    const command = keysFrom === null ? this.#commandFor(name) : this.#goTo(keysFrom, name);
    if (!command) return;
    event.preventDefault();
    this.#run(command);
  }

  /** @param {KeyboardEvent} event */
  #onKeyWhileTyping(event) {
    const command = (event.ctrlKey || event.metaKey) && this.byKey.get(keyName(event));
    if (!command || !command.whileTyping) return;
    event.preventDefault();
    // The focus stays in the box, or the rest of the sentence would be taken for commands.
    command.run(false);
  }

  /** @param {MouseEvent} event */
  #onClick(event) {
    const control = /** @type {HTMLElement} */ (event.target).closest("button");
    const { command, label, side } = control?.dataset ?? {};
    if (!(command ?? label ?? side)) return;
    byId("more").removeAttribute("open");
    if (command) this.#run(this.commands[command]);
    else this.#run(label ? this.#label(Number(label)) : this.#pick(Number(side)));
  }

  /** @param {Omit<Command, "keys" | "help">} command */
  #run({ run, otherwise = "", margin = 0, still }) {
    const { page, list } = this;
    list.element.focus();
    page.say("");
    if (run(false) === false) page.say(otherwise);
    if (!still) list.reveal(margin);
    page.review.see([page.editor.cursor, page.editor.cursor + 1]);
  }

  /** @param {string} name */
  #commandFor(name) {
    if (this.byKey.has(name)) return this.byKey.get(name);
    const move = this.byKey.get(name.replace("Shift+", ""));
    if (move?.extends) return { ...move, run: () => move.run(true) };
    const label = this.page.labels.withKey(name);
    if (label) return this.#label(label.id);
    const side = this.page.sideKeys.indexOf(name);
    return side < 0 ? undefined : this.#pick(side);
  }

  /** @param {number} id */
  #label(id) {
    const { editor } = this.page;
    return { run: () => editor.label(id), margin: editor.segment ? 0 : 4 };
  }

  /** @param {number} index */
  #pick(index) {
    return { run: () => this.page.pick(this.page.sides[index]) };
  }

  /**
   * The second key of "go to". One that names no row only ends it.
   * @param {number} first
   * @param {string} name
   */
  #goTo(first, name) {
    const action = first + ROW_KEYS.indexOf(name);
    const named = action >= first && action < this.list.visible[1];
    return { run: () => named && this.page.editor.moveTo(action), still: true };
  }
}

// Turns key presses and button clicks into commands, and lists the keys for the help dialog.

import { keyName, ROW_KEYS } from "../state/keys.js";
import { byId, make } from "./dom.js";

/** @import { Command } from "./commands.js" */
/** @import { List } from "./list.js" */
/** @import { Page } from "./page.js" */

const MODIFIERS = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock"];
/** @type {Record<string, string>} */
const SHOWN = {
  ArrowDown: "↓",
  ArrowUp: "↑",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
  Delete: "Del",
};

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
      control.setAttribute("title", `${help} (${shown(keys[0])})`);
    }
    this.#listKeys(groups);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.defaultPrevented || MODIFIERS.includes(event.key)) return;
    if (document.querySelector("dialog[open]") || target.closest("input, textarea")) return;
    const name = keyName(event);
    if (["Enter", "Space"].includes(name) && target.closest("button, a, summary")) return;
    if (/^(Arrow|Page|Home|End|Space)/.test(name) && target.closest("#guide")) return;

    const { keysFrom } = this.list;
    this.list.keysFrom = null;
    this.page.repaint();
    const extending = this.byKey.get(name.replace("Shift+", ""));
    const command = keysFrom === null ? this.#commandFor(name) : this.#goTo(keysFrom, name);
    if (!command && !extending?.extends) return;
    event.preventDefault();
    this.#run(command ?? /** @type {Command} */ (extending), !command);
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

  /**
   * @param {Pick<Command, "run" | "otherwise" | "margin">} command
   * @param {boolean} extend
   */
  #run({ run, otherwise, margin }, extend = false) {
    const { page, list } = this;
    list.element.focus();
    page.say("");
    if (run(extend) === false) page.say(otherwise ?? "");
    if (margin !== undefined) list.reveal(margin);
    page.review.see([page.editor.cursor, page.editor.cursor + 1]);
  }

  /** @param {string} name */
  #commandFor(name) {
    const { labels, sides, sideKeys } = this.page;
    const label = labels.withKey(name);
    const side = sideKeys.slice(0, sides.length).indexOf(name);
    if (this.byKey.has(name)) return this.byKey.get(name);
    if (label) return this.#label(label.id);
    return side < 0 ? undefined : this.#pick(side);
  }

  /** @param {number} id */
  #label(id) {
    const { editor } = this.page;
    return { run: () => editor.label(id), margin: editor.segment ? 0 : 4 };
  }

  /** @param {number} index */
  #pick(index) {
    return { run: () => this.page.pick(this.page.sides[index]), margin: 0 };
  }

  /**
   * The second key of "go to". One that names no row only ends it.
   * @param {number} first
   * @param {string} name
   */
  #goTo(first, name) {
    const action = first + ROW_KEYS.indexOf(name);
    const named = action >= first && action < this.list.visible[1];
    return { run: () => named && this.page.editor.moveTo(action) };
  }

  /** @param {Record<string, Record<string, Command>>} groups */
  #listKeys(groups) {
    const own = [{ keys: ["1…0"], help: "Label the segment or range" }];
    if (this.page.adjudicating)
      own.push({ keys: ["Q", "W…"], help: "Pick a side, by the key above its column" });
    const sections = Object.entries(groups).map(([heading, commands]) => {
      const entries = [...(heading === "Edit" ? own : []), ...Object.values(commands)];
      const lines = entries.flatMap(({ keys, help }) => [
        make("dt", "", ...keys.slice(0, 2).map((key) => make("kbd", "", shown(key)))),
        make("dd", "", help),
      ]);
      return [make("h3", "", heading), make("dl", "", ...lines)];
    });
    const columns = [0, 1].map((side) => sections.filter((_, i) => i % 2 === side).flat());
    byId("keys").replaceChildren(...columns.map((column) => make("div", "", ...column)));
  }
}

/** @param {string} key */
const shown = (key) => SHOWN[key] ?? key.replace(/\b[a-z]$/, (letter) => letter.toUpperCase());

// Turns key presses and button clicks into commands.

import { keyName } from "../state/keys.js";
import { byId } from "./dom.js";
import { shownKey } from "./help.js";

/** @import { AnyPage } from "./workbench.js" */

/**
 * @typedef {object} Handler
 * @property {(extend: boolean) => unknown} run Gives false if there was nothing to do.
 * @property {string} [otherwise] What to say then.
 * @property {boolean} [extends] Whether it also runs with Shift held, and is told so.
 * @property {boolean} [repeats] Whether even a double click on its button runs it twice.
 * @property {boolean} [whileTyping] Whether its key also works in a text box.
 * @property {number} [margin] In a list, the rows kept in view around the cursor afterwards.
 * @property {boolean} [still] Whether a list stays where it is, even with the cursor out of sight.
 */
/**
 * `keys` are as `keyName` gives them. The help shows the first two.
 * @typedef {Handler & { keys: string[], help: string }} Command
 */
/** @typedef {Record<string, Record<string, Command>>} Commands By heading, then by name. */
/**
 * @typedef {object} Extras What a page does beyond its table of commands.
 * @property {(name: string) => Handler | undefined} [first] For a key, ahead of the table.
 * @property {(name: string) => Handler | undefined} forKey For a key that the table lacks.
 * @property {(data: DOMStringMap) => Handler | undefined} forButton
 * @property {(handler: Handler) => void} [after]
 */

const MODIFIERS = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock"];
// Clicks further apart than this are separate, even if the browser counts a double click.
const DOUBLE_CLICK_MS = 200;

/** @type {(keys: string[], help: string, run: Handler["run"], more?: Partial<Handler>) => Command} */
export const act = (keys, help, run, more) => ({ keys, help, run, ...more });

/**
 * The commands that step through all disputes, the settled ones too.
 * @param {(step: 1 | -1) => boolean} go
 */
export function throughDisputes(go) {
  const more = { otherwise: "There are no disputes.", margin: 6, repeats: true };
  return {
    nextDispute: act(["Shift+d"], "Next dispute, settled or not", () => go(1), more),
    previousDispute: act(["Shift+b"], "Previous dispute, settled or not", () => go(-1), more),
  };
}

export class Controls {
  #clickedAt = 0;

  /**
   * @param {AnyPage} page
   * @param {Commands} groups
   * @param {Extras} extras
   */
  constructor(page, groups, extras) {
    this.page = page;
    this.extras = extras;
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
    if (target.closest("input:not([type=range]), textarea, select")) {
      return this.#onKeyWhileTyping(event);
    }
    const name = keyName(event);
    if (["Enter", "Space"].includes(name) && target.closest("button, a, summary")) return;
    if (/^(Arrow|Page|Home|End|Space)/.test(name) && target.closest("#guide")) return;

    const handler = this.extras.first?.(name) ?? this.#commandFor(name) ?? this.extras.forKey(name);
    if (!handler) return;
    event.preventDefault();
    this.#run(handler);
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
    const data = /** @type {HTMLElement} */ (event.target).closest("button")?.dataset ?? {};
    const handler = data.command ? this.commands[data.command] : this.extras.forButton(data);
    if (!handler) return;
    byId("more").removeAttribute("open");
    // Many commands move on, so a double click's second half would act on the next place.
    const double = event.detail === 2 && event.timeStamp - this.#clickedAt < DOUBLE_CLICK_MS;
    this.#clickedAt = event.timeStamp;
    if (!double || handler.repeats) this.#run(handler);
    else this.page.focus();
  }

  /** @param {Handler} handler */
  #run(handler) {
    const { page } = this;
    page.focus();
    page.say("");
    if (handler.run(false) === false) page.say(handler.otherwise ?? "");
    this.extras.after?.(handler);
  }

  /** @param {string} name */
  #commandFor(name) {
    if (this.byKey.has(name)) return this.byKey.get(name);
    const move = this.byKey.get(name.replace("Shift+", ""));
    return move?.extends ? { ...move, run: () => move.run(true) } : undefined;
  }
}

// Tells an annotator what has changed meanwhile: the guide, the labels, others' submissions.

import { changesBetween } from "../state/labels.js";
import { read, store } from "./backups.js";
import { button, byId, Keyed, make } from "./dom.js";

/** @import { Label } from "../state/labels.js" */
/** @import { WorkingCopy } from "./copy.js" */
/** @import { AnyPage } from "./workbench.js" */

/** @typedef {[text: string, action?: string, act?: () => unknown]} Item */

export class News {
  #notices = new Keyed(byId("news"));
  /** @type {Map<number, Label[]>} The labels that this person knows of, by layer. */
  #known = new Map();

  /** @param {AnyPage} page */
  constructor(page) {
    this.page = page;
    for (const copy of page.copies) {
      // Kept in the browser for someone who comes back to a draft. The queue tells of the rest.
      const before = read(this.#key(copy));
      const returning = page.copies.some(({ url }) => url === before?.url);
      this.#learn(copy, returning ? before.labels : copy.labels.all);
    }
  }

  /** Show or hide the guide. It shows its newest version, which then counts as read. */
  async toggleGuide(show = byId("guide").hidden) {
    byId("guide").hidden = !show;
    document.body.classList.toggle("guided", show);
    document.querySelector("[aria-controls=guide]")?.setAttribute("aria-expanded", String(show));
    for (const copy of show ? this.page.copies : []) {
      const guide = await this.#newestGuide(copy);
      if (copy.guideSeen === guide) continue;
      copy.guideSeen = guide;
      void copy.saver.save();
    }
    this.page.repaint();
  }

  /**
   * Leaves out labels that this person created.
   * @param {WorkingCopy} copy
   * @param {Label} label
   */
  made(copy, label) {
    this.#learn(copy, [...this.#knownOf(copy), label]);
  }

  paint() {
    const items = this.page.copies.flatMap((copy) => [...this.#items(copy)]);
    this.#notices.show(new Map(items.map((item) => [item[0], () => this.#notice(item)])));
  }

  /**
   * @param {WorkingCopy} copy
   * @returns {Generator<Item>}
   */
  *#items(copy) {
    const { standing, data, labels } = copy;
    const { noun } = this.page;
    const of = noun === "game" ? ` of ${data.layer.name}` : "";
    if (standing.guide_version > copy.guideSeen) {
      const text = `The guide${of} has changed, from version ${copy.guideSeen} to ${standing.guide_version}.`;
      yield [text, "Read it", () => this.toggleGuide(true)];
    }
    const changes = changesBetween(this.#knownOf(copy), labels);
    if (changes.length) {
      const text = `The labels${of} have changed. ${changes.join(" ")}`;
      yield [text, "Got it", () => this.#learn(copy, copy.labels.all)];
    }
    if (copy.overtaken) {
      const text = "Someone has submitted or adjudicated this meanwhile. Your edits are kept.";
      yield [text, "Show their work", async () => (await copy.saver.save()) && location.reload()];
    }
    if (standing.state === "skipped" && data.annotation.skip_reason) {
      const { skip_reason } = data.annotation;
      yield [`You skipped this ${noun}: “${skip_reason}”. It stays skipped unless you submit it.`];
    }
  }

  /** @param {Item} item */
  #notice([text, action, act]) {
    const pressed = () => {
      act?.();
      this.page.focus();
      this.page.repaint();
    };
    return make("p", "notice", text, ...(action ? [" ", button("small", pressed, action)] : []));
  }

  /**
   * @param {WorkingCopy} copy
   * @returns {Promise<number>} The version that is shown, an older one if the server is away.
   */
  async #newestGuide({ data, standing }) {
    const id = `guide-${data.layer.id}`;
    if (Number(byId(id).dataset.version) < standing.guide_version) {
      const answer = await fetch(data.urls.guide).catch(() => null);
      const html = (await answer?.text()) ?? "";
      const newer = new DOMParser().parseFromString(html, "text/html").getElementById(id);
      if (newer) byId(id).replaceWith(newer);
      else this.page.say("The new guide could not be fetched. Try again.");
    }
    return Number(byId(id).dataset.version);
  }

  /** @param {WorkingCopy} copy */
  #key({ data }) {
    return `labelr:known:${this.page.user}:${data.layer.id}`;
  }

  /** @param {WorkingCopy} copy */
  #knownOf({ data }) {
    return this.#known.get(data.layer.id) ?? [];
  }

  /**
   * @param {WorkingCopy} copy
   * @param {Label[]} labels
   */
  #learn(copy, labels) {
    this.#known.set(copy.data.layer.id, labels);
    store(this.#key(copy), { url: copy.url, labels });
  }
}

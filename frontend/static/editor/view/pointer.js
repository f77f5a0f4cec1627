// The mouse on the list: place the cursor, drag out a range, drag a boundary, pick a side.

import { blockAt } from "../state/segments.js";
import { byId, make } from "./dom.js";

/** @import { List } from "./list.js" */
/** @import { Page } from "./page.js" */

// Scroll bars that float over the content, as on macOS, cannot be measured.
const SCROLLBAR = 18;

/**
 * @param {Page} page
 * @param {List} list
 */
export function listenToPointer(page, list) {
  const { editor } = page;
  const { element } = list;
  /** @param {number} clientY */
  const yInList = (clientY) => clientY - element.getBoundingClientRect().top + element.scrollTop;

  /**
   * Follow the pointer until it is let go, and scroll while it is past an edge.
   * @param {PointerEvent} down
   * @param {(y: number) => void} onMove
   * @param {(released: boolean) => void} [onEnd]
   */
  function drag(down, onMove, onEnd) {
    const over = new AbortController();
    let { clientY } = down;
    const follow = () => {
      const { top, bottom } = element.getBoundingClientRect();
      const inside = Math.min(Math.max(clientY, top), bottom - 1);
      if (inside !== clientY) list.scrollTo(element.scrollTop + (clientY - inside) / 2);
      onMove(yInList(inside));
    };
    const everyFrame = () => {
      if (over.signal.aborted) return;
      follow();
      page.paint();
      requestAnimationFrame(everyFrame);
    };
    /** @param {PointerEvent} event */
    const end = (event) => {
      const released = event.type === "pointerup";
      if (released) {
        ({ clientY } = event);
        follow();
      }
      over.abort();
      onEnd?.(released);
      page.repaint();
    };
    const options = { signal: over.signal };
    addEventListener("pointermove", (event) => ({ clientY } = event), options);
    addEventListener("pointerup", end, options);
    addEventListener("pointercancel", end, options);
    requestAnimationFrame(everyFrame);
  }

  /**
   * @param {PointerEvent} down
   * @param {number} from
   */
  function dragBoundary(down, from) {
    const lowest = blockAt(editor.segments, from - 1, editor.length)[0];
    const highest = blockAt(editor.segments, from, editor.length)[1];
    const line = byId("bands").appendChild(make("div", "boundary"));
    let to = from;
    element.classList.add("dragging");
    /** @param {number} y */
    const onMove = (y) => {
      const action = list.actionAt(y);
      const nearer = y - list.yOf(action) < list.yOf(action + 1) - y ? action : action + 1;
      to = Math.min(Math.max(nearer, lowest), highest);
      line.style.top = `${list.yOf(to)}px`;
    };
    drag(down, onMove, (released) => {
      line.remove();
      element.classList.remove("dragging");
      editor.moveTo(released ? to : from);
      const before = editor.segments.length;
      if (released) editor.moveBoundary(from, to);
      if (editor.segments.length < before) page.say("That removed a segment. Z brings it back.");
    });
  }

  /**
   * The annotator whose band this is. An earlier submission's column is only looked at.
   * @param {Element | null} band
   */
  function sideOf(band) {
    const side = page.sides[Number(band?.getAttribute("data-lane") ?? -1)];
    return side?.earlier ? undefined : side;
  }

  /**
   * Whether a press here takes a side for the selected range, and so must leave that standing.
   * @param {Element | null} band
   * @param {number} action
   */
  function picksForRange(band, action) {
    const side = sideOf(band);
    if (!side || editor.anchor === null) return false;
    const [start, end] = blockAt(side.segments, action, editor.length);
    return start < editor.target[1] && end > editor.target[0];
  }

  element.addEventListener("pointerdown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const onScrollbar = target === element && event.offsetX >= element.offsetWidth - SCROLLBAR;
    // On macOS, Ctrl and a click open the menu, and the release that would end a drag never comes.
    if (event.button !== 0 || event.ctrlKey || onScrollbar) return;
    const band = /** @type {HTMLElement | null} */ (target.closest(".band"));
    const action = list.actionAt(yInList(event.clientY));
    list.keysFrom = null;
    page.say("");
    if (target.matches(".grip")) return dragBoundary(event, Number(band?.dataset.start));
    if (!picksForRange(band, action)) editor.moveTo(action, event.shiftKey);
    if (event.pointerType === "touch" || target.matches(".raw") || band?.dataset.lane) return;
    drag(event, (y) => {
      const reached = list.actionAt(y);
      if (reached !== editor.cursor) editor.moveTo(reached, true);
    });
  });

  // On a click, not a press, so that a finger that scrolls changes nothing.
  element.addEventListener("click", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const side = sideOf(target.closest(".band"));
    if (target.matches(".raw")) void list.toggleRaw(editor.cursor);
    else if (side && event.detail < 2 && !event.shiftKey) page.pick(side);
    page.repaint();
  });

  // Rows let the pointer through, so the list itself offers the text that a narrow column cuts.
  element.addEventListener("pointermove", (event) => {
    const action = list.actionAt(yInList(event.clientY));
    const cells = document.querySelectorAll(`#action-${action} > :is(.text, .selected, .events)`);
    const cut = [...cells].filter((cell) => cell.scrollWidth > cell.clientWidth);
    element.title = cut.map((cell) => cell.textContent).join("\n");
  });
}

// The mouse on the tracks: go to a time, select, drag out an episode, drag an edge.

import { make } from "../../editor/view/dom.js";

/** @import { Page } from "./page.js" */
/** @import { Tracks } from "./tracks.js" */

// A press that moves less than this many pixels is a click.
const SLOP = 4;

/**
 * @param {Page} page
 * @param {Tracks} tracks
 */
export function listenToPointer(page, tracks) {
  const { editor, review, clock } = page;
  /** @param {number} loop */
  const seek = (loop) => clock.seek(loop / page.rate);

  tracks.element.addEventListener("pointerdown", (down) => {
    const target = /** @type {HTMLElement} */ (down.target);
    if (down.button !== 0 || down.ctrlKey) return;
    if (target.matches(".remark")) return showComment(target.dataset);
    const track = tracks.tracks[Number(target.closest(".axis")?.getAttribute("data-track") ?? -1)];
    if (!track) return;
    const { copy, label, side, axis } = track;
    const { left, width } = axis.getBoundingClientRect();
    const loopOf = (/** @type {PointerEvent} */ { clientX }) =>
      Math.round(Math.min(Math.max((clientX - left) / width, 0), 1) * tracks.loops);
    const pressed = target.closest(".episode")?.getAttribute("data-start");
    const episode = tracks.episodesOn(track).find(({ start }) => String(start) === pressed);
    const edge = side ? undefined : ["start", "end"].find((one) => target.matches(`.edge.${one}`));
    const at = loopOf(down);
    const place = { copy, label, start: at, end: at + 1, ...episode };
    const dispute = side || !episode ? review.disputeAt(place) : undefined;
    editor.player = copy.player;
    editor.select(dispute ?? (episode ? place : null));
    page.relabelling = false;
    page.say("");

    // Dragging an edge leaves the other one fixed; dragging on a bare track fixes where it began.
    const fixed = edge ? (edge === "start" ? place.end : place.start) : at;
    const draws = edge || (!episode && !side && !copy.labels.get(label).archived);
    const outline = make("div", "episode begun");
    const over = new AbortController();
    let dragged = false;
    /** @param {PointerEvent} event */
    const follow = (event) => {
      dragged ||= Math.abs(event.clientX - down.clientX) >= SLOP;
      if (!dragged) return;
      clock.pause();
      seek(loopOf(event));
      if (draws) axis.append(tracks.position(outline, { start: fixed, end: loopOf(event) }));
    };
    /** @param {PointerEvent} event */
    const release = (event) => {
      over.abort();
      outline.remove();
      if (event.type !== "pointerup") return;
      const [start, end] = [fixed, loopOf(event)].sort((a, b) => a - b);
      if (!dragged) seek(at);
      else if (edge) editor.reshape({ start, end });
      else if (draws && start < end) editor.add({ copy, label, start, end });
      page.repaint();
    };
    const options = { signal: over.signal };
    addEventListener("pointermove", follow, options);
    addEventListener("pointerup", release, options);
    addEventListener("pointercancel", release, options);
  });

  tracks.element.addEventListener("dblclick", ({ target }) => {
    if (!(/** @type {Element} */ (target).closest("button"))) page.play();
  });

  /** @param {DOMStringMap} comment */
  function showComment({ loop, of }) {
    editor.player = Number(of);
    const begins = (/** @type {import("./page.js").Place} */ { copy, start }) =>
      copy.player === editor.player && !copy.tag && start === Number(loop);
    editor.select(review.all.find(begins) ?? null);
    clock.pause();
    seek(Number(loop));
    page.repaint();
  }
}

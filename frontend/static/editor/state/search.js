// Searches the list's rows, with their labels and comments.

/** @import { Editor } from "./editor.js" */
/** @import { Labels } from "./labels.js" */

/**
 * The actions that hold every word of the query. A label counts for its segment's first action.
 * @param {string} query
 * @param {Editor} editor
 * @param {Labels} labels
 */
export function search(query, { actions, draft }, labels) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length) return [];
  const extra = new Map(draft.segments.map(({ start, label }) => [start, labels.get(label).name]));
  for (const { action, text } of draft.comments) {
    extra.set(action, `${extra.get(action) ?? ""} ${text}`);
  }
  const found = [];
  for (let i = 0; i < actions.length; i++) {
    const row = `${actions.text(i)} ${actions.selected(i)} ${extra.get(i) ?? ""}`.toLowerCase();
    if (words.every((word) => row.includes(word))) found.push(i);
  }
  return found;
}

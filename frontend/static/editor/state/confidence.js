// How a pre-label's confidence is shown.

const UNSURE_BELOW = 0.8;

/** @param {number | null} confidence */
export const isUnsure = (confidence) => (confidence ?? 1) < UNSURE_BELOW;

/**
 * A model's is a probability. The rules' are fixed values that only rank, so they get no number.
 * @param {number | null} confidence
 * @param {string} source What the work started from.
 */
export function confidenceText(confidence, source) {
  if (confidence === null) return "";
  if (source === "rules") return isUnsure(confidence) ? "unsure" : "";
  return `${Math.floor(confidence * 100 + 1e-6)}%`;
}

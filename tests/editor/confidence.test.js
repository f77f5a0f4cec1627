import assert from "node:assert/strict";
import test from "node:test";

import { confidenceText } from "../../frontend/static/editor/state/confidence.js";

test("a model's confidence is a percentage, never rounded up to certainty", () => {
  const texts = [0.29, 0.999, null].map((confidence) => confidenceText(confidence, "crf:1"));
  assert.deepEqual(texts, ["29%", "99%", ""]);
});

test("the rules' fixed confidences are no percentages", () => {
  const texts = [0.98, 0.9, 0.7].map((confidence) => confidenceText(confidence, "rules"));
  assert.deepEqual(texts, ["", "", "unsure"]);
});

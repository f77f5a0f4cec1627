// Lint rules for the browser code and its tests.
import js from "@eslint/js";
import globals from "globals";

const STATE = "frontend/static/*/state/**";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  {
    files: ["frontend/static/**"],
    ignores: [STATE],
    languageOptions: { globals: globals.browser },
    rules: {
      // Users' text stays text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  // The editor's state logic may touch no DOM, so timers are the only globals that it gets.
  { files: [STATE], languageOptions: { globals: { setTimeout: false, clearTimeout: false } } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];

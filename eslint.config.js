import js from "@eslint/js";
import globals from "globals";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Web text must stay text: build elements with h().",
}));

export default [
  { ignores: ["target"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ["console/**"], rules: { "no-restricted-properties": ["error", ...markup] } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];

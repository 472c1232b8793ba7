import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: "error", "no-unused-vars": ["error", { ignoreRestSiblings: true }] },
  },
  { files: ["**/tokens.js", "**/site_assets/language.js"], languageOptions: { sourceType: "script" } },
  { files: ["**/compile.mjs"], languageOptions: { globals: globals.node } },
];

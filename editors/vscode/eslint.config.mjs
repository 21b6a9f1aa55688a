// Covers the grammar too, so run it from the repository's root with --config.
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const GRAMMAR_FUNCTIONS = [
  "alias",
  "choice",
  "field",
  "grammar",
  "optional",
  "prec",
  "repeat",
  "repeat1",
  "seq",
  "token",
];

export default defineConfig(
  js.configs.recommended,
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/no-floating-promises": [
        "error",
        { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: ["describe", "it", "test"] }] },
      ],
    },
  },
  {
    files: ["**/grammar.js"],
    languageOptions: {
      sourceType: "commonjs",
      globals: Object.fromEntries(GRAMMAR_FUNCTIONS.map((name) => [name, "readonly"])),
    },
    // tree-sitter reads the patterns in Rust's syntax, where a bare `[` opens a nested class.
    rules: { "no-useless-escape": ["error", { allowRegexCharacters: ["["] }] },
  },
);

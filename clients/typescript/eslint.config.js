// Covers this client and all other JavaScript, so eslint runs from the root of the repository: make lint-javascript.
import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["clients/typescript/dist", "clients/typescript/src/gen"]),
  js.configs.recommended,
  {
    files: ["clients/typescript/**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
  },
  { files: ["services/console/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["internal/mcptest/*.{cjs,mjs}"], languageOptions: { globals: globals.node } },
);

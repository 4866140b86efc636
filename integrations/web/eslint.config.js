import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["**/dist", "target", "src/generated"]),
  js.configs.recommended,
  { files: ["src/**"], extends: [typescript.configs.recommended] },
  { files: ["demo/**", "race/**", "tests/**"], languageOptions: { globals: globals.browser } },
  { files: ["tools/**", "race/run.js", "tests/**"], languageOptions: { globals: globals.node } },
  // The globals that tests/page/setup.js defines, for the functions that tests evaluate in the page.
  {
    files: ["tests/**"],
    languageOptions: {
      globals: Object.fromEntries(
        ["addCanvas", "addGraph", "graph", "readPixel", "spies", "waitForFrames", "waitUntil"].map((name) => [
          name,
          true,
        ]),
      ),
    },
  },
);

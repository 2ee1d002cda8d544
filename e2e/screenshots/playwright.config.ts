import { defineConfig } from "@playwright/test";
import tests, { WHOLE_BROWSER } from "../playwright.config.ts";

export default defineConfig(tests, {
  testDir: ".",
  outputDir: "../../test-results/screenshots",
  workers: 1,
  timeout: 300_000,
  use: { ...WHOLE_BROWSER, colorScheme: "dark" },
});

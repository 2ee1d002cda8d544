import { defineConfig } from "@playwright/test";
import tests, { WHOLE_BROWSER } from "../playwright.config.ts";

export default defineConfig(tests, {
  testDir: ".",
  outputDir: "../../test-results",
  workers: 1,
  // Each bridge compiles for itself, as a user's does.
  globalSetup: [],
  use: WHOLE_BROWSER,
  timeout: 900_000,
});

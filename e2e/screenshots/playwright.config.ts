import { defineConfig } from "@playwright/test";
import tests from "../playwright.config.ts";

export default defineConfig(tests, {
  testDir: ".",
  outputDir: "../../test-results/screenshots",
  workers: 1,
  timeout: 300_000,
  use: { colorScheme: "dark" },
});

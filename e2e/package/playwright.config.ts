import { defineConfig } from "@playwright/test";
import tests from "../playwright.config.ts";

// Apart from the other browser tests, since installing needs the network that they run without.
export default defineConfig(tests, {
  testDir: ".",
  outputDir: "../../test-results",
  timeout: 900_000,
  // An installed build cannot use the checkout's code cache, which other tests may be making.
  globalSetup: undefined,
});

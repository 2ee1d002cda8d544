import { defineConfig } from "@playwright/test";
import { findChromium } from "../scripts/chromium.js";

export default defineConfig({
  testDir: "browser",
  outputDir: "../test-results",
  reporter: "list",
  forbidOnly: Boolean(process.env.CI),
  fullyParallel: true,
  workers: 2,
  // Generous, so that a busy machine fails nothing. No test measures time by them.
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: {
    viewport: { width: 1280, height: 800 },
    actionTimeout: 20_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: findChromium(),
      // A name for loopback that browsers do not treat as secure.
      args: ["--host-resolver-rules=MAP workbench.test 127.0.0.1"],
    },
  },
});

import { fileURLToPath } from "node:url";
import { defineConfig } from "@playwright/test";
import { findChromium, findHeadlessShell } from "../scripts/chromium.js";

const args = [
  // A name for loopback that browsers do not treat as secure.
  "--host-resolver-rules=MAP workbench.test 127.0.0.1",
  // As on a desktop. The headless shell would put every site in one process.
  "--site-per-process",
];

/** For what is measured or pictured, and for notifications, which the headless shell does not show. */
export const WHOLE_BROWSER = { launchOptions: { executablePath: findChromium(), args } };

export default defineConfig({
  testDir: "browser",
  outputDir: "../test-results",
  globalSetup: fileURLToPath(new URL("support/warm-up.ts", import.meta.url)),
  reporter: "list",
  forbidOnly: Boolean(process.env.CI),
  fullyParallel: true,
  // A test spends part of its time waiting, so two would leave a core idle.
  workers: 3,
  // Generous, so that a busy machine fails nothing. No test measures time by them.
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: {
    viewport: { width: 1280, height: 800 },
    actionTimeout: 20_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: findHeadlessShell() ?? findChromium(), args },
  },
});

import { defineConfig } from "@playwright/test";
import tests from "../playwright.config.ts";

// Apart from the other browser tests, since installing needs the network that they run without.
export default defineConfig(tests, { testDir: ".", outputDir: "../../test-results", timeout: 900_000 });

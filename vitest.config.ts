import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: [
      "{apps,packages,plugins}/*/src/**/*.test.{ts,tsx}",
      "scripts/*.test.ts",
      "e2e/{integration,releases,soak}/**/*.test.ts",
    ],
    // Generous, because tests start real processes.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000 } },
    globalSetup: "e2e/support/warm-up.ts",
    // A test spends part of its time waiting for a deadline or a disk, so fewer would leave a core idle.
    maxWorkers: 4,
    isolate: false,
  },
});

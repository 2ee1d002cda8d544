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
    maxWorkers: 2,
  },
});

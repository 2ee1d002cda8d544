import { defineConfig } from "rolldown";

export default defineConfig([
  {
    input: { bridge: "src/serve.ts", "scripted-agent": "src/demo/scripted-agent.ts" },
    platform: "node",
    external: ["@lydell/node-pty", "better-sqlite3", "bufferutil", "utf-8-validate"],
    // jsonc-parser's CommonJS build loads its parts in a way that no bundler can follow.
    resolve: { mainFields: ["module", "main"] },
    output: { dir: "dist", format: "esm", cleanDir: true },
  },
  {
    input: { keeper: "src/keeper/main.ts" },
    platform: "node",
    external: ["@lydell/node-pty"],
    output: { dir: "dist", format: "esm" },
  },
]);

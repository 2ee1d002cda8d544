import { defineConfig } from "rolldown";

export default defineConfig([
  {
    input: { bridge: "src/main/serve.ts" },
    platform: "node",
    external: ["@lydell/node-pty", "bindings", "bufferutil", "utf-8-validate"],
    // jsonc-parser's CommonJS build loads its parts in a way that no bundler can follow.
    resolve: { mainFields: ["module", "main"] },
    preserveEntrySignatures: "allow-extension",
    // All that a start needs is one CommonJS file, which the CLI compiles from V8's code cache.
    output: {
      dir: "dist",
      format: "cjs",
      strict: true,
      charset: "ascii",
      comments: { jsdoc: false, annotation: false },
      cleanDir: true,
      entryFileNames: "[name].cjs",
      chunkFileNames: "[name]-[hash].cjs",
      dynamicImportInCjs: false,
      codeSplitting: { groups: [{ name: "bridge", tags: ["$initial"] }] },
    },
  },
  {
    input: { jobs: "src/main/jobs.ts" },
    platform: "node",
    external: ["bindings"],
    output: { dir: "dist", format: "esm" },
  },
  {
    input: {
      "scripted-agent": "src/main/demo/scripted-agent.ts",
      "in-terminal": "src/runtime/ssh/in-terminal.ts",
    },
    platform: "node",
    external: ["@lydell/node-pty"],
    output: { dir: "dist", format: "esm" },
  },
]);

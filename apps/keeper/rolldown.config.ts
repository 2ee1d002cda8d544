import { defineConfig } from "rolldown";

export default defineConfig({
  input: { keeper: "src/main.ts" },
  platform: "node",
  external: ["@lydell/node-pty"],
  output: { dir: "dist", format: "esm", cleanDir: true },
});

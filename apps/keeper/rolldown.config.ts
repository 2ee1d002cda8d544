import { defineConfig } from "rolldown";

// Each is one file with no lazy parts, because an upgrade replaces the files under a running keeper.
export default defineConfig([
  {
    input: { keeper: "src/terminals/main.ts" },
    platform: "node",
    external: ["@lydell/node-pty"],
    output: { dir: "dist", format: "esm" },
  },
  {
    input: { "agent-keeper": "src/agents/main.ts" },
    platform: "node",
    output: { dir: "dist", format: "esm" },
  },
]);

import { defineConfig } from "rolldown";

export default defineConfig({
  input: { trestle: "src/main.ts" },
  platform: "node",
  // `open` runs a script that lies beside it, so it cannot be bundled.
  external: ["open", "bufferutil", "utf-8-validate"],
  output: { dir: "dist", format: "esm", cleanDir: true },
});

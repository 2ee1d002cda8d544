import { defineConfig } from "rolldown";

// One CommonJS file, which starts sooner and smaller than a module graph. The rest is bundled into the bridge.
export default defineConfig({
  input: "src/formats/t3/process/main.ts",
  platform: "node",
  output: { file: "dist/worker.cjs", format: "cjs" },
});

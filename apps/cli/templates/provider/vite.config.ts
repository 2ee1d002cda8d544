import { sidecarPlugin } from "@trestle/plugin-sdk/vite";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [sidecarPlugin({ entry: "src/sidecar.ts", ui: { ui: "src/ui.ts" } })],
});

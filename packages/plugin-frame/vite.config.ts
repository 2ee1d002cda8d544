import tailwindcss from "@tailwindcss/vite";
import { defineConfig } from "vite";
import { precompress } from "../../scripts/precompress.js";

export default defineConfig({
  base: "./",
  plugins: [tailwindcss(), precompress],
  build: {
    target: "es2022",
    assetsInlineLimit: 0,
    rolldownOptions: { input: ["t3.html"], checks: { pluginTimings: false } },
    reportCompressedSize: false,
    modulePreload: { polyfill: false },
  },
});

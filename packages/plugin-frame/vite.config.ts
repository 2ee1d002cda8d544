import tailwindcss from "@tailwindcss/vite";
import { defaultClientConditions, defineConfig } from "vite";
import { precompress } from "../../scripts/precompress.js";

export default defineConfig({
  base: "./",
  plugins: [tailwindcss(), precompress],
  resolve: { conditions: ["trestle-source", ...defaultClientConditions] },
  build: {
    target: "es2022",
    assetsInlineLimit: 0,
    rolldownOptions: { input: ["t3.html"], checks: { pluginTimings: false } },
    reportCompressedSize: false,
    modulePreload: { polyfill: false },
  },
});

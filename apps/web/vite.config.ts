import tailwindcss from "@tailwindcss/vite";
import { defineConfig } from "vite";
import solid from "vite-plugin-solid";
import { precompress } from "../../scripts/precompress.js";
import { earlyThreadPage, lightIcons } from "./build-plugins.ts";

export default defineConfig({
  // Relative to the page's <base>, which the bridge sets to its base path.
  base: "./",
  plugins: [lightIcons, solid(), tailwindcss(), earlyThreadPage, precompress],
  worker: { format: "es" },
  build: {
    target: "es2022",
    assetsInlineLimit: 0,
    rolldownOptions: { checks: { pluginTimings: false } },
    reportCompressedSize: false,
    modulePreload: { polyfill: false },
  },
});

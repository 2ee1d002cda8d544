import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, gzip } from "node:zlib";
import tailwindcss from "@tailwindcss/vite";
import { defineConfig, type Plugin } from "vite";
import solid from "vite-plugin-solid";

/** The bridge serves these copies as they are, and so never compresses anything itself. */
const precompress: Plugin = {
  name: "precompress",
  async writeBundle({ dir = "dist" }, bundle) {
    const compress = async (name: string): Promise<void> => {
      const path = join(dir, name);
      const content = await readFile(path);
      await writeFile(`${path}.br`, await promisify(brotliCompress)(content));
      await writeFile(`${path}.gz`, await promisify(gzip)(content, { level: 9 }));
    };
    await Promise.all(
      Object.keys(bundle)
        .filter((name) => /\.(js|css)$/.test(name))
        .map(compress),
    );
  },
};

export default defineConfig({
  // Relative to the page's <base>, which the bridge sets to its base path.
  base: "./",
  plugins: [solid(), tailwindcss(), precompress],
  build: {
    target: "es2022",
    assetsInlineLimit: 0,
    rolldownOptions: { checks: { pluginTimings: false } },
    reportCompressedSize: false,
    modulePreload: { polyfill: false },
  },
});

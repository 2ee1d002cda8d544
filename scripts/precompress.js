import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, gzip } from "node:zlib";

/**
 * The bridge serves these copies as they are, and so never compresses anything itself.
 * @type {import("vite").Plugin}
 */
export const precompress = {
  name: "precompress",
  async writeBundle({ dir = "dist" }, bundle) {
    const paths = Object.keys(bundle).flatMap((name) => (/\.(js|css)$/.test(name) ? join(dir, name) : []));
    await Promise.all(paths.map(compress));
  },
};

/**
 * @param {string} path
 * @returns {Promise<void>}
 */
async function compress(path) {
  const content = await readFile(path);
  await writeFile(`${path}.br`, await promisify(brotliCompress)(content));
  await writeFile(`${path}.gz`, await promisify(gzip)(content, { level: 9 }));
}

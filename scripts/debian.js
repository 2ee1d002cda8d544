import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { attempt, ROOT } from "./run.js";

/**
 * @param {string} name
 * @returns {string}
 */
export const unpackedAt = (name) => join(ROOT, "node_modules", ".cache", name);

/**
 * For a server's package, since installing it would start that server.
 * @param {string} name
 * @returns {Promise<void>}
 */
export async function unpackDebianPackage(name) {
  const cwd = unpackedAt(name);
  mkdirSync(cwd, { recursive: true });
  await attempt(["apt-get", "download", "-qq", name], { cwd });
  for (const file of readdirSync(cwd).filter((each) => each.endsWith(".deb")))
    await attempt(["dpkg-deb", "--extract", file, "."], { cwd });
}

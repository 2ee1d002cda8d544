import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { installSystemPackages } from "./chromium.js";
import { attempt, fail, ROOT } from "./run.js";

const UNPACKED = join(ROOT, "node_modules", ".cache", "nginx");

/** @returns {string | undefined} */
export function findNginx() {
  const folders = [join(UNPACKED, "usr", "sbin"), ...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"];
  return folders.map((folder) => join(folder, "nginx")).find(existsSync);
}

/**
 * Debian's package is only unpacked, since installing it would start a web server on port 80.
 * @returns {Promise<void>}
 */
export async function ensureNginx() {
  if (findNginx() && (await attempt(["openssl", "version"], { stdio: "ignore" }))) return;
  console.log("Fetching nginx and OpenSSL for the reverse proxy's tests.");
  // Without root this fails, and the download may still work.
  await installSystemPackages(["openssl"]);
  mkdirSync(UNPACKED, { recursive: true });
  await attempt(["apt-get", "download", "-qq", "nginx"], { cwd: UNPACKED });
  for (const name of readdirSync(UNPACKED).filter((file) => file.endsWith(".deb")))
    await attempt(["dpkg-deb", "--extract", name, "."], { cwd: UNPACKED });
  if (!findNginx()) fail("No nginx could be fetched. Install it, and put it on the PATH.");
}

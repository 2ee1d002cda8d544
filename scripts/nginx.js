import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { installSystemPackages } from "./chromium.js";
import { unpackDebianPackage, unpackedAt } from "./debian.js";
import { attempt, fail } from "./run.js";

/** @returns {string | undefined} */
export function findNginx() {
  const folders = [
    join(unpackedAt("nginx"), "usr", "sbin"),
    ...(process.env.PATH ?? "").split(delimiter),
    "/usr/sbin",
  ];
  return folders.map((folder) => join(folder, "nginx")).find(existsSync);
}

/** @returns {Promise<void>} */
export async function ensureNginx() {
  if (findNginx() && (await attempt(["openssl", "version"], { stdio: "ignore" }))) return;
  console.log("Fetching nginx and OpenSSL for the reverse proxy's tests.");
  // Without root this fails, and the download may still work.
  await installSystemPackages(["openssl"]);
  await unpackDebianPackage("nginx");
  if (!findNginx()) fail("No nginx could be fetched. Install it, and put it on the PATH.");
}

import { existsSync } from "node:fs";
import { join } from "node:path";
import { findOnPath, installSystemPackages } from "./chromium.js";
import { unpackDebianPackage, unpackedAt } from "./debian.js";
import { fail } from "./run.js";

const PLACES = ["/usr/sbin/sshd", join(unpackedAt("openssh-server"), "usr", "sbin", "sshd")];

/** @returns {string | undefined} */
export const findSshd = () => PLACES.find(existsSync);

const arePresent = () =>
  findSshd() && findOnPath(["ssh"]) && (process.platform !== "linux" || findOnPath(["systemd-analyze"]));

/** @returns {Promise<void>} */
export async function ensureSshTools() {
  if (arePresent()) return;
  console.log("Fetching OpenSSH and systemd-analyze for the tests of other machines.");
  await installSystemPackages([
    "openssh-client",
    "libwrap0",
    ...(findOnPath(["systemd-analyze"]) ? [] : ["systemd"]),
  ]);
  if (!findSshd()) await unpackDebianPackage("openssh-server");
  if (!arePresent()) fail("The tests need ssh, /usr/sbin/sshd and, on Linux, systemd-analyze. Install them.");
}

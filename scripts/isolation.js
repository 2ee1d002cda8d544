import { mkdtempSync, rmdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { installSystemPackages } from "./chromium.js";
import { attempt, fail } from "./run.js";

// A fixed script: the command follows as arguments, and is never parsed by the shell.
const LOOPBACK_ONLY = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
const IN_MEMORY = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs tmpfs "$0" && TMPDIR="$0" exec "$@"'];

/**
 * The prefix that runs a command with no network but loopback, so that a real agent cannot reach a real
 * service. It takes root on Linux, and is empty elsewhere.
 * @returns {Promise<string[]>}
 */
export async function loopbackOnly() {
  if (!(await attempt(["unshare", "--net", "true"], { stdio: "ignore" }))) {
    console.log("No network namespace is available here, so the tests run with the network as it is.");
    return [];
  }
  const ready =
    (await attempt(["ip", "link"], { stdio: "ignore" })) || (await installSystemPackages(["iproute2"]));
  return ready ? LOOPBACK_ONLY : fail("Isolating the tests needs the ip command. Install iproute2.");
}

/**
 * The prefix that runs a command with a temporary folder in memory, where the tests' many small files cost less. It
 * takes root on Linux, and is empty elsewhere.
 * @returns {Promise<string[]>}
 */
export async function scratchInMemory() {
  // The name is short, since the path of a socket is limited to about 100 bytes.
  const folder = mkdtempSync(join(tmpdir(), "t"));
  process.once("exit", () => rmdirSync(folder));
  const prefix = [...IN_MEMORY, folder];
  return (await attempt([...prefix, "true"], { stdio: "ignore" })) ? prefix : [];
}

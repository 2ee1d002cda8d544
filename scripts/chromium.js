import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { attempt, fail } from "./run.js";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/**
 * @param {string[]} names
 * @returns {string | undefined}
 */
export function findOnPath(names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** @returns {string | undefined} */
export const findChromium = () => process.env.TRESTLE_CHROMIUM || findOnPath(NAMES);

/**
 * Chromium's engine without its window. The whole browser spends a second on its own controls for each test's profile.
 * @returns {string | undefined}
 */
export const findHeadlessShell = () =>
  process.env.TRESTLE_CHROMIUM ? undefined : findOnPath(["chromium-headless-shell", "chrome-headless-shell"]);

/**
 * Installs Debian packages, where that needs no password.
 * @param {string[]} packages
 * @returns {Promise<boolean>}
 */
export async function installSystemPackages(packages) {
  const aptGet = process.getuid?.() === 0 ? ["apt-get"] : ["sudo", "--non-interactive", "apt-get"];
  return (
    (await attempt([...aptGet, "update", "-qq"])) &&
    attempt([...aptGet, "install", "-qq", "--yes", ...packages])
  );
}

/** @returns {Promise<void>} */
export async function ensureChromium() {
  if (findChromium()) return;
  const { chromium } = await import("@playwright/test");
  if (existsSync(chromium.executablePath())) return;
  console.log("Installing Chromium for the browser tests.");
  if ((await installSystemPackages(["chromium"])) && findChromium()) return;
  if (await attempt(["playwright", "install", "chromium"])) return;
  fail("No Chromium could be installed. Install one, and put it on the PATH or name it in TRESTLE_CHROMIUM.");
}

/**
 * The tests pass without it too, only later.
 * @returns {Promise<void>}
 */
export async function ensureHeadlessShell() {
  if (process.env.TRESTLE_CHROMIUM || findHeadlessShell() || !findOnPath(["chromium"])) return;
  await installSystemPackages(["chromium-headless-shell"]);
}

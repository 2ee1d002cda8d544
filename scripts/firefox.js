import { findOnPath, installSystemPackages } from "./chromium.js";
import { fail } from "./run.js";

/** @returns {string | undefined} */
export const findFirefox = () => process.env.TRESTLE_FIREFOX || findOnPath(["firefox-esr", "firefox"]);

/** @returns {Promise<void>} */
export async function ensureFirefox() {
  if (findFirefox()) return;
  console.log("Installing Firefox for the browser tests.");
  if ((await installSystemPackages(["firefox-esr"])) && findFirefox()) return;
  fail("No Firefox could be installed. Install one, and put it on the PATH or name it in TRESTLE_FIREFOX.");
}

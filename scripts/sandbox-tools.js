import { installSystemPackages } from "./chromium.js";
import { attempt, fail } from "./run.js";

/** The tests' bridges have no other PATH. */
const PATH = "/usr/bin:/bin";

const PROGRAMS = process.platform === "linux" ? "bwrap socat rg curl" : "rg curl";

const arePresent = () =>
  attempt(["/bin/sh", "-c", `PATH=${PATH}; for name in ${PROGRAMS}; do command -v $name || exit; done`], {
    stdio: "ignore",
  });

/**
 * The sandbox's tests are never skipped, so a machine that cannot run them fails here.
 * @returns {Promise<void>}
 */
export async function ensureSandboxTools() {
  if (await arePresent()) return;
  console.log("Installing what the sandbox needs.");
  if ((await installSystemPackages(["bubblewrap", "socat", "ripgrep", "curl"])) && (await arePresent()))
    return;
  fail(`The tests need ${PROGRAMS} in ${PATH}. Install bubblewrap, socat, ripgrep and curl.`);
}

import { spawn } from "node:child_process";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** @type {NodeJS.ProcessEnv} */
export const TOOL_ENV = {
  ...process.env,
  PATH: [join(ROOT, "node_modules", ".bin"), process.env.PATH].join(delimiter),
  TURBO_TELEMETRY_DISABLED: "1",
  DO_NOT_TRACK: "1",
};

/**
 * Runs a program in the repository's root and resolves with whether it succeeded.
 * @param {string[]} commandLine
 * @param {import("node:child_process").SpawnOptions} [options]
 * @returns {Promise<boolean>}
 */
export function attempt([command = "", ...args], options) {
  return new Promise((resolve) => {
    spawn(command, args, { cwd: ROOT, stdio: "inherit", env: TOOL_ENV, ...options })
      .once("error", () => resolve(false))
      .once("close", (code) => resolve(code === 0));
  });
}

/**
 * Like `attempt`, but a failure ends the script.
 * @param {string[]} commandLine
 * @param {import("node:child_process").SpawnOptions} [options]
 * @returns {Promise<void>}
 */
export async function run(commandLine, options) {
  if (!(await attempt(commandLine, options))) fail(`"${commandLine.join(" ")}" failed. Its output is above.`);
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(message);
  process.exit(1);
}

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { constants, setPriority } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { fail, ROOT, run, TOOL_ENV } from "./run.js";

const PROGRESS_EVERY_MS = 15_000;

/**
 * @param {string} activity
 * @param {Promise<unknown>} work
 * @returns {Promise<void>}
 */
async function withProgress(activity, work) {
  const started = Date.now();
  const report = () => console.error(`Still ${activity} (${Math.round((Date.now() - started) / 1000)} s)`);
  const progress = setInterval(report, PROGRESS_EVERY_MS);
  await work;
  clearInterval(progress);
}

/**
 * Where SQLite's binary cannot be downloaded, compiling it is most of a first run, and keeps only one core busy.
 * @param {string[]} command
 * @returns {Promise<void>}
 */
async function installWhileBuilding(command) {
  await run([...command, "--ignore-scripts"]);
  // The last -O wins over SQLite's own -O3, which takes far longer to compile.
  const { CFLAGS = "", CXXFLAGS = "" } = TOOL_ENV;
  const env = { ...TOOL_ENV, JOBS: "max", CFLAGS: `-Og ${CFLAGS}`, CXXFLAGS: `-Og ${CXXFLAGS}` };
  await Promise.all([
    run(["npm", "rebuild", "better-sqlite3"], { env }),
    build(constants.priority.PRIORITY_LOW),
  ]);
}

/**
 * Installs a folder's packages, unless its lock file and Node's binary interface are as they were last time.
 * @param {string} [folder]
 * @param {string} [announcement]
 * @returns {Promise<void>}
 */
export async function install(
  folder = ROOT,
  announcement = "Installing packages. If SQLite has to be compiled, this takes a minute or two, once.",
) {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major < 20 || (major === 20 && minor < 19))
    fail(`Trestle needs Node 20.19 or later, and this is ${process.version}.`);

  const stamp = join(folder, "node_modules", ".installed-for");
  const lock = createHash("sha256")
    .update(readFileSync(join(folder, "package-lock.json")))
    .digest("hex");
  const wanted = `${lock} ${process.versions.modules}`;
  const installed = existsSync(stamp) ? readFileSync(stamp, "utf8") : "";
  if (installed === wanted) return;

  // "npm ci" starts from nothing, and would compile SQLite again after every change to the lock file.
  const update = installed.endsWith(` ${process.versions.modules}`);
  console.error(update ? "Updating packages." : announcement);
  // An agent's lock file may lack its builds for other systems, which "npm ci" refuses.
  const verb = update || folder !== ROOT ? ["install", "--no-save"] : ["ci"];
  const command = ["npm", ...verb, "--include=dev", "--no-audit", "--no-fund"];
  const isFirst = !update && folder === ROOT;
  await withProgress("installing", isFirst ? installWhileBuilding(command) : run(command, { cwd: folder }));
  writeFileSync(stamp, wanted);
}

/**
 * Turbo rebuilds only the packages whose sources have changed. Its output is shown only if it fails.
 * @param {number} [priority] A low one leaves a whole core to the compiler.
 * @returns {Promise<void>}
 */
export function build(priority) {
  const flags = ["--output-logs=new-only", "--log-order=stream"];
  const building = promisify(execFile)("turbo", ["run", "build", ...flags], { cwd: ROOT, env: TOOL_ENV });
  if (priority && building.child.pid) setPriority(building.child.pid, priority);
  building.child.stdout?.on("data", (/** @type {string} */ text) => {
    for (const [, name] of text.matchAll(/(\S+):build: .*cache miss/g)) console.error(`Building ${name}`);
  });
  return withProgress(
    "building",
    building.catch((error) => fail(`${error.stdout}${error.message}`)),
  );
}

/**
 * Installs a real agent for the tests, apart from the workspaces.
 * @param {"claude" | "codex" | "gemini" | "opencode"} name
 * @returns {Promise<void>}
 */
export function installAgent(name) {
  return install(join(ROOT, "e2e", "agents", name), `Installing the ${name} agent for the tests.`);
}

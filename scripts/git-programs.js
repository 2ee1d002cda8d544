import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { attempt, fail, ROOT } from "./run.js";

/** Holds a current git, git-lfs and gh. A system's own git is often too old for reftable. */
export const GIT_PROGRAMS = join(ROOT, "node_modules", ".cache", "git-programs", "bin");

const NAMES = ["git", "git-lfs", "gh"];

/** @returns {Promise<void>} */
export async function ensureGitPrograms() {
  if (NAMES.every((name) => existsSync(join(GIT_PROGRAMS, name)))) return;
  console.log("Fetching git, git-lfs and gh for the repositories' tests.");
  const prefix = join(GIT_PROGRAMS, "..");
  rmSync(prefix, { recursive: true, force: true });
  const packages = ["git>=2.45", "git-lfs", "gh"];
  if (
    await attempt([
      "micromamba",
      "create",
      "--yes",
      "--quiet",
      "--prefix",
      prefix,
      "--channel",
      "conda-forge",
      ...packages,
    ])
  )
    return;
  fail(
    `The tests need git 2.45 or later, git-lfs and gh. Install micromamba, which fetches them, or link them into ${GIT_PROGRAMS}.`,
  );
}

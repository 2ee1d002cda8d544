import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { isInside } from "@trestle/system/files";
import { copyIgnored } from "./copy-ignored.ts";
import { gitLines } from "./git.ts";

export interface Hooks {
  /** The settings with which git finds them. */
  config: string[];
  /** The folder that is named for them, if it is nowhere to be found. */
  missing: string | null;
}

/**
 * A relative `core.hooksPath`, as husky sets it, names a folder that a new worktree lacks, and git would skip every
 * hook in silence. What is ignored of it is copied from the user's checkout, so that an agent's commits run it too.
 */
export async function provideHooks(root: string, source: string | null): Promise<Hooks> {
  // The last is the one by which Trestle's own git runs none.
  const path = (await gitLines(root, ["config", "--type=path", "--get-all", "core.hooksPath"])).at(-2);
  if (!path || isAbsolute(path)) return { config: [], missing: null };
  const theirs = source && source !== root && existsSync(join(source, path)) ? join(source, path) : null;
  if (source && theirs && isInside(source, theirs))
    await copyIgnored(source, root, [`${path.replace(/\/$/, "")}/**`]).catch(() => {});
  if (existsSync(join(root, path))) return { config: [], missing: null };
  return theirs ? { config: [`core.hooksPath=${theirs}`], missing: null } : { config: [], missing: path };
}

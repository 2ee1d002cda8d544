import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { isInside } from "@trestle/system/files";
import { git, gitOrNull } from "./git.ts";
import { shownPath } from "./raw-paths.ts";
import { listIndex, SUBMODULE_MODE } from "./trees.ts";

// Git runs what a repository's settings name, and an agent can make a repository in its worktree. So git is never left
// to enter nested ones by itself. It is told --ignore-submodules=dirty, and is run in those that are known.

export const isFilled = (folder: string): boolean => existsSync(join(folder, ".git"));

/** Whether a nested repository is a submodule that git has filled, or else is in the user's own checkout. */
export async function isKnown(root: string, folder: string): Promise<boolean> {
  if (statSync(join(root, ".git"), { throwIfNoEntry: false })?.isDirectory()) return true;
  const [outer, inner] = await Promise.all(
    [root, folder].map((each) => gitOrNull(each, ["rev-parse", "--absolute-git-dir"])),
  );
  return Boolean(outer && inner && isInside(join(outer, "modules"), inner));
}

/** The paths of those that the index has, and that are filled. */
export async function listNested(root: string): Promise<string[]> {
  const paths = (await listIndex(root)).flatMap(({ mode, path }) =>
    mode === SUBMODULE_MODE ? shownPath(path) : [],
  );
  return [...new Set(paths)].filter((path) => isFilled(join(root, path)));
}

/** Whether a nested repository has uncommitted changes, in those within it too. One that is not known may have. */
export async function hasEdits(root: string, path: string): Promise<boolean> {
  const folder = join(root, path);
  if (!(await isKnown(root, folder))) return true;
  if (await git(folder, ["status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty"]))
    return true;
  for (const inner of await listNested(folder)) if (await hasEdits(folder, inner)) return true;
  return false;
}

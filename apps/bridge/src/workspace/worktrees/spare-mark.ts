import { rm, stat, writeFile } from "node:fs/promises";
import { STATUS } from "../git/branch-state.ts";
import { gitOrNull } from "../git/git.ts";
import { listRaw, statAll } from "../git/raw-paths.ts";
import { resolveCommit } from "../git/repository.ts";

/** A file in the worktree's git folder, whose time says when its checkout was complete. */
async function markOf(root: string): Promise<string> {
  return (
    (await gitOrNull(root, ["rev-parse", "--path-format=absolute", "--git-path", "trestle-spare"])) ?? ""
  );
}

export const markAsSpare = async (root: string): Promise<void> => writeFile(await markOf(root), "");

export const unmarkSpare = async (root: string): Promise<void> => rm(await markOf(root), { force: true });

/** A spare worktree shows in the user's own `git worktree list`, so somebody may have worked in it. */
export async function isSpareWithWork(root: string, startCommit: string): Promise<boolean> {
  const mark = await markOf(root)
    .then(stat)
    .catch(() => null);
  if (!mark) return false;
  if ((await resolveCommit(root, "HEAD")) !== startCommit) return true;
  const status = await listRaw(root, STATUS);
  // In some repositories, line endings make files differ from the moment that they are checked out.
  const changed = await statAll(
    root,
    status.map((entry) => entry.slice(3)),
  );
  return [...changed.values()].some(({ ctimeMs }) => ctimeMs > mark.mtimeMs);
}

import { uniqueBranch } from "./branch-names.ts";
import { gitOrNull } from "./git.ts";
import { currentBranch, listBranches, localNames, resolveCommit } from "./repository.ts";

/** Trestle renames by copying. This name in the reflog tells its copies from the user's. */
const RENAMER = "Trestle's rename";

/** Called with the new ref when it is made or moved, for whoever keeps a copy of the refs. */
type Announce = (ref: string) => Promise<void>;

/**
 * Renames the branch that is checked out. Resolves with the name that it has now, or null if a remote has it, the
 * worktree has left it or git refuses.
 */
export async function renameUnpushed(
  root: string,
  branch: string,
  wanted: string,
  announce: Announce,
): Promise<string | null> {
  const branches = await listBranches(root);
  const isPushed = branches.some(({ name, remote }) => remote && name.endsWith(`/${branch}`));
  if (isPushed || (await gitOrNull(root, ["config", `branch.${branch}.remote`]))) return null;
  const name = uniqueBranch(
    wanted,
    localNames(branches).filter((other) => other !== branch),
  );
  return name === branch || (await moveBranch(root, branch, name, announce)) ? name : null;
}

/** `git branch --move` deletes the old name first. Until it is done, HEAD is no commit, and a commit gets no parent. */
async function moveBranch(root: string, from: string, to: string, announce: Announce): Promise<boolean> {
  const ref = `refs/heads/${to}`;
  const succeeds = async (...args: string[]): Promise<boolean> =>
    (await gitOrNull(root, args, { env: { GIT_COMMITTER_NAME: RENAMER } })) !== null;
  const remove = (name: string): Promise<boolean> => succeeds("branch", "--delete", "--force", "--", name);
  if (!(await succeeds("branch", "--copy", "--", from, to))) return false;
  const copied = await resolveCommit(root, ref);
  await announce(ref);
  if (!copied || (await currentBranch(root)) !== from || !(await succeeds("symbolic-ref", "HEAD", ref))) {
    await remove(to);
    return false;
  }
  // A commit that was made meanwhile is on the old name, which stays unless the new one can take that commit.
  const latest = await resolveCommit(root, `refs/heads/${from}`);
  if (latest && latest !== copied) {
    if (!(await succeeds("update-ref", "-m", "trestle: rename", ref, latest, copied))) return true;
    await announce(ref);
  }
  await remove(from);
  return true;
}

/** The name that a local branch was given, if it was renamed. */
export async function renamedTo(root: string, name: string): Promise<string | null> {
  return (await heirsOf(root, name, "--branches"))[0] ?? null;
}

/** Whether `branch` is the one that was called `former`, a name that another may have taken since. */
export async function isSameBranch(
  root: string,
  former: string | null,
  branch: string | null,
): Promise<boolean> {
  if (former === branch || !former || !branch) return former === branch;
  return (await heirsOf(root, former, `refs/heads/${branch}`)).length > 0;
}

/** Those of `branches` that once had the name, the latest to give it up first. */
async function heirsOf(root: string, name: string, branches: string): Promise<string[]> {
  const search = ["renamed", "copied"].map((verb) => `--grep-reflog=${verb} refs/heads/${name} to `);
  const walk = ["log", "--walk-reflogs", "--format=%gD%x00%gn%x00%gs", "--fixed-strings", ...search];
  return ((await gitOrNull(root, [...walk, branches, "--"])) ?? "")
    .split("\n")
    .map((line) => line.split("\0"))
    .filter(([, author, message]) => author === RENAMER || message?.startsWith("Branch: renamed "))
    .map(([entry = ""]) => entry.replace(/^refs\/heads\/|@\{[^{]*$/g, ""));
}

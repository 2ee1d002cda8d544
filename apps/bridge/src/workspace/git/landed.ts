import { type Base, isAncestor, isInBase, tipsOf } from "./base.ts";
import { gitLines, gitList, gitOrNull } from "./git.ts";
import type { Checkout } from "./trees.ts";

const MOST_PATHS = 20;
const MOST_CANDIDATES = 20;
const MOST_REMEMBERED = 50;
const MAKES_COMMIT =
  /^\S+ (commit(?! \(merge\))|cherry-pick|revert|am|rebase.*\((pick|continue|squash|fixup|reword)\))/;

/**
 * Whether the base has all that a worktree has committed, be it by a merge, a squash or a rebase. `work` is a commit
 * that is known to be the thread's own, which tells a merged branch from one that never had anything.
 */
export async function hasLanded(checkout: Checkout, base: Base, work: string | null): Promise<boolean> {
  const { root } = checkout;
  return (await isInBase(root, "HEAD", base)) ? holdsOwnCommit(root, work) : isCopiedInto(checkout, base);
}

async function holdsOwnCommit(root: string, work: string | null): Promise<boolean> {
  // An agent may commit and merge within one turn, before anyone has looked.
  const moves = await gitOrNull(root, [
    "log",
    "--walk-reflogs",
    `-${MOST_REMEMBERED}`,
    "--format=%H %gs",
    "HEAD",
    "--",
  ]);
  const made = (moves ?? "")
    .split("\n")
    .flatMap((move) => (MAKES_COMMIT.test(move) ? move.split(" ", 1) : []));
  for (const commit of [work ?? [], made].flat())
    if ((await gitOrNull(root, ["merge-base", "--is-ancestor", commit, "HEAD"])) !== null) return true;
  return false;
}

/** Looks for a commit of the base to which merging the work would add nothing. Later ones may have changed it again. */
export async function isCopiedInto({ root, env }: Checkout, base: Base, work = "HEAD"): Promise<boolean> {
  const tips = tipsOf(base);
  const common = await gitOrNull(root, ["merge-base", work, ...tips]);
  if (!common || tips.every((tip) => tip === common)) return false;
  const changed = await gitList(root, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", common, work]);
  const paths = changed.slice(0, MOST_PATHS).map((path) => `:(literal)${path}`);
  // After an update from a base that has a copy, the two no longer differ at all.
  if (paths.length === 0) return work === "HEAD" && isUpdatedAfterCopy(root, tips);
  const list = ["rev-list", "--reverse", "--format=%H %T", "--no-commit-header", ...tips, `^${common}`];
  const touching = await gitLines(root, [...list, "--", ...paths]);
  const candidates = new Set([...touching.slice(-1), ...touching.slice(0, MOST_CANDIDATES)]);
  for (const [commit = "", tree] of [...candidates].map((line) => line.split(" ")))
    if ((await gitOrNull(root, ["merge-tree", "--write-tree", commit, work], { env })) === tree)
      return !(await isReverted(root, base, commit, common, paths));
  return false;
}

async function isReverted(
  root: string,
  base: Base,
  copy: string,
  common: string,
  paths: string[],
): Promise<boolean> {
  const reverts = await gitOrNull(root, [
    "log",
    "-1",
    "--format=%H",
    "--fixed-strings",
    `--grep=This reverts commit ${copy}`,
    `${copy}..${base.newest}`,
    "--",
  ]);
  const isAsBefore =
    (await isAncestor(root, copy, base.newest)) &&
    (await gitOrNull(root, ["diff-tree", "--quiet", "-r", common, base.newest, "--", ...paths])) !== null;
  return Boolean(reverts) || isAsBefore;
}

/** Work that was only reverted has not landed: here, the thread differed from the base until it merged that in. */
async function isUpdatedAfterCopy(root: string, tips: string[]): Promise<boolean> {
  const [last] = await gitLines(root, [
    "rev-list",
    "-1",
    "--first-parent",
    "--no-merges",
    "HEAD",
    "--not",
    ...tips,
    "--",
  ]);
  const common = last && (await gitOrNull(root, ["merge-base", last, ...tips]));
  return Boolean(
    common && last && (await gitOrNull(root, ["diff-tree", "--quiet", "-r", common, last])) === null,
  );
}

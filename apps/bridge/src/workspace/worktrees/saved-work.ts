import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { commitPrivately, exactBytesEnvironment } from "../git/exact-bytes.ts";
import { git, gitLines, gitOrNull, isSet } from "../git/git.ts";
import { type GitState, readGitState, refreshIndex } from "../git/git-state.ts";
import { type Checkout, SUBMODULE_MODE } from "../git/trees.ts";

export const savedRef = (threadId: string): string => `refs/trestle/saved/${threadId}`;

/**
 * Commits a worktree's files without touching it, in the shape of a stash: the first parent is HEAD, and the second
 * holds the index. The second's own parents keep git from collecting what a merge or rebase in progress still needs.
 */
export async function saveWork(checkout: Checkout, threadId: string, files: string): Promise<void> {
  const { root } = checkout;
  const state = await readGitState(checkout);
  const head = [state.head ?? []].flat();
  // An index with conflicts has no tree. The files still hold both sides.
  const index = (await gitOrNull(root, ["write-tree"])) ?? files;
  const needed = [
    ...head,
    ...(await commitsOfOperation(root, state)),
    ...(await commitOfEntries(root, state)),
  ];
  const staged = await commitPrivately(root, index, [...new Set(needed)], "Staged changes");
  const saved = await commitPrivately(root, files, [...head, staged], `Work saved from thread ${threadId}`);
  await git(root, ["update-ref", savedRef(threadId), saved]);
}

async function commitsOfOperation(root: string, { operation }: GitState): Promise<string[]> {
  const named = Object.values({ ...operation.refs, ...operation.files }).join("\n");
  const input = (named.match(/\b[0-9a-f]{7,64}\b/g) ?? []).join("\n");
  const objects = await gitLines(root, ["cat-file", "--batch-check=%(objectname) %(objecttype)"], { input });
  return objects.flatMap((line) => (line.endsWith(" commit") ? line.split(" ", 1) : []));
}

/** The sides of conflicts are in no tree, nor is the empty file that stands for an intended one. */
async function commitOfEntries(root: string, { staged }: GitState): Promise<string[]> {
  const entries = staged.flatMap(([, { entries }]) => entries).filter(({ mode }) => mode !== SUBMODULE_MODE);
  if (entries.length === 0) return [];
  const input = [...new Set(entries.map(({ blob }) => `100644 blob ${blob}\t${blob}\n`))].join("");
  return [await commitPrivately(root, await git(root, ["mktree"], { input }), [], "Index entries")];
}

/** Fills an empty worktree whose HEAD is the saved commit's first parent. */
export async function unpackSaved(root: string, saved: string): Promise<void> {
  const scratch = await mkdtemp(join(tmpdir(), "trestle-git-"));
  try {
    const env = await exactBytesEnvironment(root, scratch);
    await git(root, ["read-tree", saved], { env });
    await git(root, ["checkout-index", "--all", "--force"], { env });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  await git(root, ["read-tree", `${saved}^2`]);
  await refreshIndex(root);
  if (await isSet(root, "core.sparseCheckout")) await git(root, ["sparse-checkout", "reapply"]);
}

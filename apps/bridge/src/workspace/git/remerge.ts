import { IDENTITY } from "./exact-bytes.ts";
import { GitFailure, git, gitBytes } from "./git.ts";
import type { Repository } from "./trees.ts";

// Conflict markers name the commits, so the same trees must give the same ones.
const DATE = "1000000000 +0000";

/** The tree that git alone makes of two sides of a base, with its conflict markers. All three are trees. */
export async function remerge(
  { root, env: given }: Repository,
  { base, ours, theirs }: Record<"base" | "ours" | "theirs", string>,
): Promise<string> {
  const env = { ...given, ...IDENTITY, GIT_AUTHOR_DATE: DATE, GIT_COMMITTER_DATE: DATE };
  const commit = (tree: string, ...flags: string[]): Promise<string> =>
    git(root, ["commit-tree", "--no-gpg-sign", "-m", "Side", ...flags, tree], { env });
  const parent = await commit(base);
  const sides = [await commit(ours, "-p", parent), await commit(theirs, "-p", parent)];
  let output = "";
  const onStdout = (chunk: Buffer): void => {
    output ||= chunk.toString();
  };
  await gitBytes(root, ["merge-tree", "--write-tree", "--no-messages", ...sides], { env, onStdout }).catch(
    (error: unknown) => {
      // It exits with 1 on a conflict, after naming the tree.
      if (!(error instanceof GitFailure && output)) throw error;
    },
  );
  return output.slice(0, output.indexOf("\n"));
}

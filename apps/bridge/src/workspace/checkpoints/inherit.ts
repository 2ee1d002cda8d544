import type { EndedCheckpoint } from "../../records/checkpoints.ts";
import { git, gitLines } from "../git/git.ts";
import { currentBranch } from "../git/repository.ts";
import { CHECKPOINT_REFS, EARLIER } from "./refs.ts";
import type { Vaults } from "./vaults.ts";

interface Heir {
  threadId: string;
  /** Its worktree. */
  root: string;
}

/** Gives a new thread its own copy of another's checkpoints, and resolves with the rows to store for it. */
export async function inheritCheckpoints(
  vaults: Vaults,
  source: string,
  checkpoints: EndedCheckpoint[],
  { threadId, root }: Heir,
): Promise<EndedCheckpoint[]> {
  const numbers = new Set(checkpoints.map(({ number }) => `${number}`));
  const refs = await gitLines(root, [
    "for-each-ref",
    "--format=%(refname:lstrip=-1) %(objectname)",
    `${CHECKPOINT_REFS}/${source}`,
  ]);
  const commands = refs
    .filter((line) => line.startsWith(EARLIER) || numbers.has(line.split(" ")[0] ?? ""))
    .map((line) => `update ${CHECKPOINT_REFS}/${threadId}/${line}\n`);
  await git(root, ["update-ref", "--stdin"], { input: commands.join("") });
  await vaults.copyObjects(source, threadId, root);

  // Going back to one must move the heir's branch, and never the source's.
  const branch = await currentBranch(root);
  const copy = async (tree: string, name: string | null): Promise<string | null> => {
    const { extras } = await vaults.load(source, tree, name);
    return extras && vaults.store(threadId, { ...extras, git: { ...extras.git, branch } });
  };
  const rows: EndedCheckpoint[] = [];
  for (const each of checkpoints)
    rows.push({
      ...each,
      threadId,
      extrasBefore: await copy(each.before, each.extrasBefore),
      extrasAfter: await copy(each.after, each.extrasAfter),
      undoneBy: numbers.has(`${each.undoneBy}`) ? each.undoneBy : null,
    });
  return rows;
}

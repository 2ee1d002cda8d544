import { uniqueBranch, validBranchName } from "./branch-names.ts";
import { git } from "./git.ts";
import type { Branch } from "./repository.ts";

export interface BranchChoice {
  name: string;
  /** It exists already, and is to be checked out as it is. */
  reused?: boolean;
  /** The commit of the earlier branch that a new one carries on from. */
  from?: string;
}

/** A task goes on where its branch left off. Git lets only one folder have a branch, so a second one forks it. */
export async function taskBranch(folder: string, request: string, branches: Branch[]): Promise<BranchChoice> {
  const name = await validBranchName(folder, request);
  const local = branches.filter(({ remote }) => !remote);
  const existing = local.find((branch) => branch.name === name);
  if (
    existing &&
    (await git(folder, ["for-each-ref", "--format=%(worktreepath)", `refs/heads/${name}`])) === ""
  )
    return { name, reused: true };
  const taken = local.map((branch) => branch.name);
  return { name: uniqueBranch(name, taken), from: existing?.commit };
}

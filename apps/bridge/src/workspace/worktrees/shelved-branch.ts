import { uniqueBranch } from "../git/branch-names.ts";
import { git, gitList, gitOrNull } from "../git/git.ts";
import { workingHead } from "../git/git-state.ts";
import { listBranches, localNames, resolveCommit, worktreeOf } from "../git/repository.ts";
import type { Checkout } from "../git/trees.ts";

/** All that it takes to make a branch again. */
export interface ShelvedBranch {
  name: string;
  commit: string;
  /** Its section of git's config, such as the remote that it follows. */
  settings: [key: string, value: string][];
  /** Trestle has deleted it, so any branch of this name is now somebody else's. */
  deleted?: true;
}

export async function noteBranch(checkout: Checkout): Promise<ShelvedBranch | null> {
  const { root } = checkout;
  const { branch: name } = await workingHead(checkout);
  const commit = name && (await resolveCommit(root, `refs/heads/${name}`));
  if (!name || !commit) return null;
  const settings = (await gitList(root, ["config", "--local", "-z", "--list"])).flatMap(
    (record): ShelvedBranch["settings"] => {
      const [, branch, key = "", value = ""] = /^branch\.([^\n]*)\.([^.\n]+)\n(.*)$/s.exec(record) ?? [];
      return branch === name ? [[key, value]] : [];
    },
  );
  return { name, commit, settings };
}

/** Unless it has moved on, since the saved ref holds only this commit. */
export async function deleteBranch(
  repository: string,
  { name, commit }: Pick<ShelvedBranch, "name" | "commit">,
): Promise<boolean> {
  if ((await resolveCommit(repository, `refs/heads/${name}`)) !== commit) return false;
  return (await gitOrNull(repository, ["branch", "--delete", "--force", "--", name])) !== null;
}

/** A branch at that commit which no folder has checked out. */
export async function reviveBranch(
  repository: string,
  { name: wanted, commit, settings, deleted }: ShelvedBranch,
): Promise<{ name: string; takeBack(): Promise<unknown> }> {
  const isAsLeft = !deleted && (await resolveCommit(repository, `refs/heads/${wanted}`)) === commit;
  if (isAsLeft && !(await worktreeOf(repository, wanted))) return { name: wanted, takeBack: async () => {} };
  const name = uniqueBranch(wanted, localNames(await listBranches(repository)));
  await git(repository, ["branch", "--no-track", "--", name, commit]);
  for (const [key, value] of name === wanted ? settings : [])
    await git(repository, ["config", "--replace-all", `branch.${name}.${key}`, value]);
  return { name, takeBack: () => deleteBranch(repository, { name, commit }) };
}

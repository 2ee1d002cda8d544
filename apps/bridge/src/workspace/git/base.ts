import type { Checkout } from "./file-index.ts";
import { git, gitOrNull } from "./git.ts";
import { resolveCommit } from "./repository.ts";
import { subtree } from "./trees.ts";
import type { Services } from "../../main/services.ts";

type Use = Pick<Services, "projects" | "threads">;

export interface Ref {
  /** In full, so that a tag of the same name cannot be taken for it. */
  ref: string;
  commit: string;
}

export interface Base extends Ref {
  name: string;
  local: boolean;
  /** The remote's copy of a local base. */
  upstream: Ref | null;
}

/** Null if the thread has no base, or if that branch is gone. */
export async function findBase(root: string, name: string | null): Promise<Base | null> {
  if (name === null) return null;
  const candidates = [`refs/heads/${name}`, `refs/remotes/${name}`];
  const lines = await git(root, [
    "for-each-ref",
    "--format=%(refname) %(objectname) %(upstream)",
    ...candidates,
  ]);
  const [ref, commit, upstream] =
    lines
      .split("\n")
      .map((line) => line.split(" "))
      .find(([found = ""]) => candidates.includes(found)) ?? [];
  if (!ref || !commit) return null;
  const theirs = upstream?.startsWith("refs/remotes/") ? await resolveCommit(root, upstream) : null;
  const local = ref === candidates[0];
  return {
    name,
    ref,
    commit,
    local,
    upstream: upstream && theirs ? { ref: upstream, commit: theirs } : null,
  };
}

export async function isAncestor(root: string, older: string, newer: string): Promise<boolean> {
  return (await gitOrNull(root, ["merge-base", "--is-ancestor", older, newer])) !== null;
}

/** The remote's copy if the local branch merely lags behind it, as it does where work lands by pull request. */
export async function newestOf(root: string, base: Base): Promise<Ref> {
  const { upstream, commit } = base;
  return upstream && upstream.commit !== commit && (await isAncestor(root, commit, upstream.commit))
    ? upstream
    : base;
}

/** What a thread's work is compared with: where it left its base, or in the project's own folder the last commit. */
export async function baseTree(
  { projects, threads }: Use,
  threadId: string,
  checkout: Checkout,
): Promise<string> {
  const { root, prefix } = checkout;
  const { worktree, baseBranch, projectId } = threads.require(threadId);
  if (!worktree) return subtree(root, "HEAD", prefix);
  const base = await findBase(root, baseBranch);
  const tips = base
    ? [base.commit, base.upstream?.commit ?? base.commit]
    : [(await resolveCommit(projects.require(projectId).path, "HEAD")) ?? "HEAD"];
  // In the middle of a merge from the base, the files already hold the base's newer work.
  const merging = await resolveCommit(root, "MERGE_HEAD");
  const fromBase =
    merging && (await gitOrNull(root, ["rev-list", "-1", merging, "--not", ...tips, "--"])) === "";
  const fork = fromBase ? merging : await gitOrNull(root, ["merge-base", "HEAD", ...tips]);
  return subtree(root, fork ?? "HEAD", prefix);
}

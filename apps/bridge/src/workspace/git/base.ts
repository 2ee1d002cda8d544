import { git, gitOrNull } from "./git.ts";
import { resolveCommit } from "./repository.ts";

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

import { settlesWithin } from "@trestle/system/deadline";
import { gitLines, gitOrNull } from "./git.ts";
import type { UserGit } from "./user-git.ts";

/** The branch that a thread started from, and lands in. */
export interface Base {
  name: string;
  /** In full, so that a tag of the same name cannot be taken for it. */
  ref: string;
  commit: string;
  local: boolean;
  /** The remote's copy of a local base. */
  upstream: { name: string; commit: string } | null;
  /** The remote's copy if the local branch merely lags behind it, as it does where work lands by pull request. */
  newest: string;
  /** The local branch and the remote's copy each have commits that the other lacks. */
  diverged: boolean;
}

export const tipsOf = (base: Base | null): string[] =>
  base ? [base.commit, base.upstream?.commit ?? []].flat() : [];

/** Null if the thread has no base, or if that branch is gone. */
export async function findBase(root: string, name: string | null): Promise<Base | null> {
  if (name === null) return null;
  const candidates = [`refs/heads/${name}`, `refs/remotes/${name}`];
  const format = "--format=%(refname) %(objectname) %(upstream:remotename)";
  const refs = (await gitLines(root, ["for-each-ref", format, ...candidates, `refs/remotes/**/${name}`])).map(
    (line) => line.split(" "),
  );
  const [ref, commit, remote] = refs.find(([found = ""]) => candidates.includes(found)) ?? [];
  if (!ref || !commit) return null;
  const local = ref === candidates[0];
  // By its name, since a branch that was made from origin/main follows that, and is no copy of it.
  const copy = `${remote && remote !== "." ? remote : "origin"}/${name}`;
  const theirs = local && refs.find(([found]) => found === `refs/remotes/${copy}`)?.[1];
  const base = { name, ref, commit, local, upstream: theirs ? { name: copy, commit: theirs } : null };
  if (!theirs || theirs === commit) return { ...base, newest: commit, diverged: false };
  const common = await gitOrNull(root, ["merge-base", commit, theirs]);
  return {
    ...base,
    newest: common === commit ? theirs : commit,
    diverged: common !== commit && common !== theirs,
  };
}

export async function isAncestor(root: string, older: string, newer: string): Promise<boolean> {
  return (await gitOrNull(root, ["merge-base", "--is-ancestor", older, newer])) !== null;
}

export async function isInBase(root: string, commit: string, base: Base): Promise<boolean> {
  return (await gitOrNull(root, ["rev-list", "-1", commit, "--not", ...tipsOf(base), "--"])) === "";
}

/**
 * The last commit that is not the thread's own. `started` is the one stored for it, which still tells when the
 * base has been rewritten or deleted since.
 */
export async function forkPoint(
  root: string,
  tips: string[],
  started: string | null,
): Promise<string | null> {
  const from = (others: string[]): Promise<string | null> =>
    gitOrNull(root, ["merge-base", "HEAD", ...others]);
  return (started && (await from([...tips, started]))) || from(tips);
}

/** Brings the remote's copy of a base up to date. Resolves with why that failed or was not waited for, or else null. */
export async function fetchBase(
  userGit: UserGit,
  folder: string,
  base: Base,
  patienceMs: number,
): Promise<string | null> {
  const remotes = await gitLines(folder, ["remote"]);
  if (remotes.length === 0) return null;
  // A bare clone keeps no copies of its remote's branches until it is told to.
  const keepsNone = async (): Promise<boolean> =>
    (await gitOrNull(folder, ["config", "remote.origin.fetch"])) === null;
  const copy = base.local
    ? (base.upstream?.name ?? ((await keepsNone()) ? `origin/${base.name}` : ""))
    : base.name;
  const remote = remotes.find((name) => copy.startsWith(`${name}/`));
  if (!remote) return null;
  const refspec = `+refs/heads/${copy.slice(remote.length + 1)}:refs/remotes/${copy}`;
  const fetching = userGit.fetch(folder, remote, refspec);
  if (!(await settlesWithin(fetching, patienceMs)))
    return `${remote} did not answer within ${patienceMs / 1000} seconds.`;
  const { code, output } = await fetching;
  return code === 0 || output.includes("couldn't find remote ref") ? null : output;
}

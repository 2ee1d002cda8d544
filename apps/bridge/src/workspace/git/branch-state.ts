import { LIMITS } from "@trestle/protocol/limits";
import type { BranchState, Commit } from "@trestle/protocol/review";
import { findBase, forkPoint, isInBase, tipsOf } from "./base.ts";
import { git, gitList, gitOrNull } from "./git.ts";
import { operationIn, workingHead } from "./git-state.ts";
import { resolveCommit } from "./repository.ts";
import { editedSubmodules } from "./submodules.ts";
import type { Checkout } from "./trees.ts";

/** What is stored of a thread's branch. All else is read from git. */
export interface BranchRecord {
  baseBranch: string | null;
  forkCommit: string | null;
  pushedCommit: string | null;
  landed: boolean;
}

/** Lists each changed or new file as two letters, a space and its path. */
export const STATUS = [
  "status",
  "--porcelain=v1",
  "-z",
  "--no-renames",
  "--untracked-files=all",
  "--ignore-submodules=dirty",
];

const UNMERGED = /^(U.|.U|AA|DD)/;

export function readStatus({ folder }: Checkout): Promise<string[]> {
  return gitList(folder, [...STATUS, "--", "."]);
}

export const conflictsIn = (status: string[], { prefix }: Checkout): string[] =>
  status.filter((entry) => UNMERGED.test(entry)).map((entry) => entry.slice(3 + prefix.length));

export async function readBranchState(
  checkout: Checkout & Pick<BranchState, "repository">,
  record: BranchRecord,
): Promise<BranchState> {
  const { root } = checkout;
  const [{ branch }, base, status, operation] = await Promise.all([
    workingHead(checkout),
    findBase(root, record.baseBranch),
    readStatus(checkout),
    operationIn(checkout),
  ]);
  const tips = tipsOf(base);
  const [remote, fork] = await Promise.all([
    remoteFor(root, branch),
    forkPoint(root, tips, record.forkCommit),
  ]);
  const count = async (...range: string[]): Promise<number> =>
    Number(await gitOrNull(root, ["rev-list", "--count", "--ignore-missing", ...range, "--"]));
  const own = fork && ["HEAD", "--not", fork, ...tips];
  const pushed = [record.pushedCommit ?? []].flat();
  return {
    repository: checkout.repository,
    landed: record.landed,
    branch,
    base: base?.name ?? null,
    baseIsLocal: base?.local ?? false,
    baseDivergedFrom: (base?.diverged && base.upstream?.name) || null,
    baseRewritten: Boolean(base && fork && !(await isInBase(root, fork, base))),
    ahead: base && own ? await count(...own) : 0,
    behind: base ? await count(...tips, "--not", "HEAD") : 0,
    commits: await listOwn(root, tips, fork, record),
    uncommitted: status.length,
    editedSubmodules: await editedSubmodules(checkout),
    operation,
    conflicts: conflictsIn(status, checkout),
    remote,
    pushed:
      pushed.length > 0 ||
      (remote !== null && (await resolveCommit(root, `refs/remotes/${remote}/${branch}`)) !== null),
    unpushed: remote ? await count("HEAD", "--not", "--remotes", ...pushed) : 0,
    baseUnpushed:
      remote && base?.local ? await count(base.commit, "--not", base.upstream?.commit ?? "--remotes") : 0,
  };
}

/** Newest first. */
export async function readOwnCommits({ root }: Checkout, record: BranchRecord): Promise<Commit[]> {
  const tips = tipsOf(await findBase(root, record.baseBranch));
  return listOwn(root, tips, await forkPoint(root, tips, record.forkCommit), record);
}

async function listOwn(
  root: string,
  tips: string[],
  fork: string | null,
  record: BranchRecord,
): Promise<Commit[]> {
  // Once they are in the base, only the stored commit tells them from the base's own.
  const others = record.landed && record.forkCommit ? [record.forkCommit] : fork && [fork, ...tips];
  if (!others) return [];
  const range = ["--ignore-missing", "HEAD", "--not", ...others];
  const flags = ["-z", `-${LIMITS.listedCommits}`, "--format=%H%n%at%n%an%n%s"];
  return (await gitList(root, ["log", ...flags, ...range, "--"])).map((record) => {
    const [id = "", seconds, author = "", subject = ""] = record.split("\n");
    return { id, at: Number(seconds) * 1000, author, subject: subject.slice(0, LIMITS.titleCharacters) };
  });
}

/** Where git itself would push the branch, or else the only remote. */
export async function remoteFor(root: string, branch: string | null): Promise<string | null> {
  const remotes = (await git(root, ["remote"])).split("\n").filter(Boolean);
  if (remotes.length <= 1) return remotes[0] ?? null;
  for (const key of [`branch.${branch}.pushRemote`, "remote.pushDefault", `branch.${branch}.remote`]) {
    const configured = await gitOrNull(root, ["config", "--get", key]);
    if (configured && remotes.includes(configured)) return configured;
  }
  return remotes.includes("origin") ? "origin" : null;
}

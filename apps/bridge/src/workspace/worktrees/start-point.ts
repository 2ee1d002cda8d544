import type { Project } from "@trestle/protocol/project";
import { Refusal } from "@trestle/protocol/refusal";
import type { NewThread } from "@trestle/protocol/thread";
import type { Notice } from "@trestle/protocol/transcript";
import { type Base, fetchBase, findBase, tipsOf } from "../git/base.ts";
import { requestedBranch, slug, uniqueBranch, validBranchName } from "../git/branch-names.ts";
import { git, gitLines, gitOrNull } from "../git/git.ts";
import { listBranches, localNames, worktreeOf } from "../git/repository.ts";
import type { UserGit } from "../git/user-git.ts";

export type ThreadRequest = NewThread & {
  taskKey?: string;
  /** Work to carry on from, in place of the base, and the name that its branch should have if that is free. */
  startAt?: { commit: string; branch: string };
};

interface BranchChoice {
  name: string;
  commit: string;
  /** It exists already, and is somebody's own. */
  reused?: boolean;
  /** The remote whose branch of this name a new one is the local copy of. */
  tracks?: string;
  notice?: Notice;
}

export interface StartPoint extends Omit<BranchChoice, "notice"> {
  forkCommit: string | null;
  notices: Notice[];
}

/** Fetches the branches that a thread is to start from, and says which of them it could not. */
export async function freshen(
  userGit: UserGit,
  folder: string,
  names: string[],
  patienceMs: number,
): Promise<Notice[]> {
  const attempts = [...new Set(names)].map(async (name): Promise<Notice[]> => {
    const branch = await findBase(folder, name);
    const detail = branch && (await fetchBase(userGit, folder, branch, patienceMs));
    const text = `${name} could not be fetched, so this thread may not start from its newest commit.`;
    return detail ? [{ level: "warning", text, detail }] : [];
  });
  return (await Promise.all(attempts)).flat();
}

/** With no base, the thread starts from `head`. */
export async function findStartPoint(
  project: Project,
  request: ThreadRequest,
  title: string,
  { baseName, head }: { baseName: string | null; head: string },
): Promise<StartPoint> {
  const base = baseName === null ? null : await requireBranch(project, baseName);
  const start = base?.newest ?? head;
  const { notice, ...choice } = await chooseBranch(project, request, title, start);
  if (choice.name === base?.name)
    throw new Refusal(
      "CONFLICT",
      `${base.name} cannot be both a thread's branch and its base. Choose another base.`,
    );
  const forkCommit =
    choice.commit === start
      ? start
      : await gitOrNull(project.path, ["merge-base", choice.commit, start, ...tipsOf(base)]);
  const notices = [notice ?? []].flat();
  if (base?.diverged) {
    const text = `${base.name} and ${base.upstream?.name} have diverged. This thread starts from ${base.name}, and Update brings in both.`;
    notices.push({ level: "warning", text });
  }
  return { ...choice, forkCommit, notices };
}

async function requireBranch({ name: project, path }: Project, name: string): Promise<Base> {
  const branch = await findBase(path, name);
  if (branch) return branch;
  throw new Refusal("NOT_FOUND", `${project} has no branch "${name}". Choose another.`);
}

async function chooseBranch(
  project: Project,
  request: ThreadRequest,
  title: string,
  start: string,
): Promise<BranchChoice> {
  const { path } = project;
  const { branch, fromBranch, taskKey, startAt } = request;
  const taken = localNames(await listBranches(path));
  if (startAt) {
    const name = uniqueBranch(await validBranchName(path, startAt.branch), taken);
    return { name, commit: await git(path, ["rev-parse", "--verify", startAt.commit]) };
  }
  if (fromBranch) {
    const existing = await requireBranch(project, fromBranch);
    if (branch) return { name: await requestedBranch(path, branch, taken), commit: existing.newest };
    return existing.local ? goOnWith(path, existing, taken) : copyOf(path, existing, taken);
  }
  if (!branch) return { name: uniqueBranch(`trestle/${slug(title)}`, taken), commit: start };
  if (!taskKey) return { name: await requestedBranch(path, branch, taken), commit: start };
  // A task goes on where its branch left off.
  const name = await validBranchName(path, branch);
  const earlier = taken.includes(name) && (await findBase(path, name));
  return earlier ? goOnWith(path, earlier, taken) : { name: uniqueBranch(name, taken), commit: start };
}

/** Git lets only one folder have a branch, so a second one forks it. */
async function goOnWith(
  folder: string,
  { name, newest: commit }: Base,
  taken: string[],
): Promise<BranchChoice> {
  const home = await worktreeOf(folder, name);
  if (!home) return { name, commit, reused: true };
  const fork = uniqueBranch(name, taken);
  const text = `${name} is checked out in ${home}, so this thread goes on from it as ${fork}.`;
  return { name: fork, commit, notice: { level: "info", text } };
}

async function copyOf(folder: string, theirs: Base, taken: string[]): Promise<BranchChoice> {
  const remote = (await gitLines(folder, ["remote"])).find((each) => theirs.name.startsWith(`${each}/`));
  const wanted = theirs.name.slice(remote ? remote.length + 1 : 0);
  const ours = taken.includes(wanted) && (await findBase(folder, wanted));
  if (ours && ours.newest === theirs.commit) return goOnWith(folder, ours, taken);
  const name = uniqueBranch(wanted, taken);
  return { name, commit: theirs.commit, tracks: remote && name === wanted ? remote : undefined };
}

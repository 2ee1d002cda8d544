import { existsSync } from "node:fs";
import { mkdir, realpath, rename } from "node:fs/promises";
import { join } from "node:path";
import { LIMITS } from "@trestle/protocol/limits";
import type { Project } from "@trestle/protocol/project";
import { Refusal } from "@trestle/protocol/refusal";
import type { NewThread, Thread, WorkAtRisk } from "@trestle/protocol/thread";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import { requestedBranch, slug, uniqueBranch, validBranchName } from "../git/branch-names.ts";
import { git, gitOrNull } from "../git/git.ts";
import { type Branch, currentBranch, inspectFolder, listBranches, resolveCommit } from "../git/repository.ts";
import { takeSnapshot, unpackSnapshot } from "../git/snapshot.ts";
import { type BranchChoice, taskBranch } from "../git/task-branch.ts";
import { findWorkAtRisk, NOTHING_AT_RISK } from "../git/work-at-risk.ts";
import { MAKER_VARIABLE, type WorktreeIntents } from "./intents.ts";

export type ThreadRequest = NewThread & {
  taskKey?: string;
  /** Work to carry on from, in place of the base, and the name that its branch should have if that is free. */
  startAt?: { commit: string; branch: string };
};

export interface Workplace extends Pick<Thread, "cwd" | "branch" | "baseBranch"> {
  worktreeRoot: string | null;
  reusedBranch?: string;
  /** Why the thread has no worktree, though one was asked for. */
  explanation?: string;
}

const WHY_NO_WORKTREE = {
  "no-repository": "This folder is not a git repository",
  "no-commits": "Nothing in this folder has been committed yet",
};

export const savedRef = (threadId: string): string => `refs/trestle/saved/${threadId}`;

const localNames = (branches: Branch[]): string[] =>
  branches.filter(({ remote }) => !remote).map(({ name }) => name);

export class Worktrees {
  // Choosing a branch's name and making it must not interleave.
  private readonly perProject = new KeyedQueue();

  constructor(
    private readonly folder: string,
    readonly intents: WorktreeIntents,
  ) {}

  /** Removes the worktree that was made for a thread, unless the thread was stored. */
  takeBack(projectId: string, threadId: string): Promise<void> {
    return this.perProject.run(projectId, () => this.intents.takeBack(threadId));
  }

  create(project: Project, request: ThreadRequest, title: string): Promise<Workplace> {
    return this.perProject.run(project.id, async () => {
      const found = await inspectFolder(project.path);
      const inPlace = { cwd: project.path, branch: null, baseBranch: null, worktreeRoot: null };
      if (found.kind !== "repository") {
        const explanation = `${WHY_NO_WORKTREE[found.kind]}, so the thread runs in the folder itself, with no worktree.`;
        return request.worktree ? { ...inPlace, explanation } : inPlace;
      }
      if (!request.worktree) return { ...inPlace, branch: found.current };

      const branches = await listBranches(project.path);
      const start = request.baseBranch ? commitOf(request.baseBranch, branches, project) : found.head;
      const { name: branch, reused, from = start } = await chooseBranch(project, request, title, branches);
      const parent = join(this.folder, slug(project.name));
      await mkdir(parent, { recursive: true });
      const root = join(await realpath(parent), `${slug(title)}-${request.id.slice(-8)}`);
      if (existsSync(root)) throw new Refusal("CONFLICT", `${root} is in the way. Start the thread again.`);
      this.intents.record({
        threadId: request.id,
        projectId: project.id,
        repository: project.path,
        root,
        newBranch: reused ? null : branch,
        startCommit: from,
      });
      const checkout = reused ? [root, branch] : ["--no-track", "-b", branch, root, from];
      const env = { [MAKER_VARIABLE]: request.id };
      await git(project.path, ["worktree", "add", "--quiet", ...checkout], { env });
      const cwd = join(root, found.prefix.replace(/\/$/, ""));
      await mkdir(cwd, { recursive: true });
      const baseBranch = request.baseBranch ?? found.current;
      return { cwd, branch, baseBranch, worktreeRoot: root, ...(reused && { reusedBranch: branch }) };
    });
  }

  async workAtRisk(root: string): Promise<WorkAtRisk> {
    if (!existsSync(root)) return NOTHING_AT_RISK;
    // Without its own link to the repository, git would answer for whichever repository lies above the folder.
    if ((await gitOrNull(root, ["rev-parse", "--show-toplevel"])) !== root) {
      throw new Refusal(
        "PRECONDITION_FAILED",
        `${root} has lost its link to the repository, so its work cannot be saved. Run "git worktree repair" in the project, or move the folder away.`,
      );
    }
    return findWorkAtRisk(root);
  }

  async refuseUnsaveable(root: string): Promise<void> {
    const { items } = (await this.workAtRisk(root)).nestedRepositories;
    if (items.length === 0) return;
    throw new Refusal(
      "CONFLICT",
      `The worktree holds other repositories whose work cannot be saved with it: ${items.join(", ")}. Push or move them, or archive the thread instead.`,
    );
  }

  /** Returns false when the folder is gone already, and there was nothing to save. Its branch then stays. */
  async save(thread: Thread, root: string): Promise<boolean> {
    if (!existsSync(root)) return false;
    await this.refuseUnsaveable(root);
    const snapshot = await takeSnapshot(root, `Work saved from thread ${thread.id}`);
    await git(root, ["update-ref", savedRef(thread.id), snapshot]);
    return true;
  }

  remove(project: Project, branch: string | null, root: string): Promise<void> {
    return this.perProject.run(project.id, async () => {
      if (!existsSync(root)) {
        if (existsSync(project.path)) await gitOrNull(project.path, ["worktree", "remove", "--force", root]);
        return;
      }
      // The snapshot holds the branch's commits only if the worktree was still on it.
      const savedBranch = (await currentBranch(root)) === branch ? branch : null;
      await git(project.path, ["worktree", "remove", "--force", root]);
      if (savedBranch) await gitOrNull(project.path, ["branch", "--delete", "--force", "--", savedBranch]);
    });
  }

  /** Makes a removed worktree again, from its snapshot or else its branch. Returns the branch that it is on. */
  recreate(project: Project, thread: Thread, root: string): Promise<string> {
    return this.perProject.run(project.id, async () => {
      const name = thread.branch ?? slug(thread.title);
      // What a failed removal left behind is not ours to delete.
      if (existsSync(root)) await rename(root, `${root}-leftover-${Date.now()}`);
      const add = ["worktree", "add", "--quiet", "--force"];
      const snapshot = await resolveCommit(project.path, savedRef(thread.id));
      if (snapshot === null && (await resolveCommit(project.path, `refs/heads/${name}`)) === null) {
        throw new Refusal(
          "NOT_FOUND",
          `The branch ${name} is gone, and a destroyed thread's work is kept for only ${LIMITS.destroyedDays} days. Start a new thread.`,
        );
      }
      if (snapshot === null || thread.status !== "destroyed") {
        await git(project.path, [...add, root, name]);
        return name;
      }
      const branch = uniqueBranch(name, localNames(await listBranches(project.path)));
      await git(project.path, [...add, "--no-checkout", "--no-track", "-b", branch, root, `${snapshot}^1`]);
      await unpackSnapshot(root, snapshot);
      // The work is back in the worktree, and a later restore must not bring back this older state.
      await git(root, ["update-ref", "-d", savedRef(thread.id)]);
      return branch;
    });
  }
}

async function chooseBranch(
  { path }: Project,
  { branch, taskKey, startAt }: ThreadRequest,
  title: string,
  branches: Branch[],
): Promise<BranchChoice> {
  if (startAt) {
    const name = uniqueBranch(await validBranchName(path, startAt.branch), localNames(branches));
    return { name, from: await git(path, ["rev-parse", "--verify", startAt.commit]) };
  }
  if (!branch) return { name: uniqueBranch(`trestle/${slug(title)}`, localNames(branches)) };
  if (taskKey) return taskBranch(path, branch, branches);
  return { name: await requestedBranch(path, branch, localNames(branches)) };
}

function commitOf(name: string, branches: Branch[], project: Project): string {
  const branch = branches.find((candidate) => candidate.name === name);
  if (!branch)
    throw new Refusal("NOT_FOUND", `${project.name} has no branch "${name}". Choose another base.`);
  return branch.commit;
}

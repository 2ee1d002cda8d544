import { existsSync } from "node:fs";
import { Refusal } from "@trestle/protocol/refusal";
import type { Thread, WorkAtRisk } from "@trestle/protocol/thread";
import type { Logger } from "../../platform/log.ts";
import type { Projects } from "../../records/projects/projects.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import { type Checkouts, refuseMissing } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { gitOrNull } from "../../workspace/git/git.ts";
import { currentBranch } from "../../workspace/git/repository.ts";
import { savedRef } from "../../workspace/worktrees/saved-work.ts";
import { Shelf } from "../../workspace/worktrees/shelf.ts";
import { findWorkAtRisk, NOTHING_AT_RISK } from "../../workspace/worktrees/work-at-risk.ts";
import type { Worktrees } from "../../workspace/worktrees/worktrees.ts";
import type { Standings } from "./standings.ts";

/** Destroying a thread also deletes its branch, and what is saved of it expires. */
export type Removal = "destroy" | "free";

/** Removes threads' worktrees in a way that can be taken back, and takes it back. */
export class Shelving {
  constructor(
    private readonly checkouts: Checkouts,
    private readonly checkpoints: Checkpoints,
    private readonly log: Logger,
    private readonly projects: Projects,
    private readonly standings: Standings,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
    private readonly worktrees: Worktrees,
  ) {}

  async workAtRisk(id: string): Promise<WorkAtRisk> {
    const root = this.threads.internals(id).worktreeRoot;
    if (!root || !this.isInPlace(id, root)) return NOTHING_AT_RISK;
    return findWorkAtRisk((await this.checkouts.require(id)).root);
  }

  /** What is saved expires, and another repository's work would go with it unseen. */
  async refuseUnsaveable(id: string): Promise<void> {
    const { items } = (await this.workAtRisk(id)).nestedRepositories;
    if (items.length === 0) return;
    throw new Refusal(
      "CONFLICT",
      `The worktree holds other repositories with work of their own: ${items.join(", ")}. Push or move them, or archive the thread instead.`,
    );
  }

  /** The thread's agent must have stopped writing. */
  remove(id: string, removal: Removal): Promise<void> {
    const { checkouts, checkpoints, threads } = this;
    const change = removal === "destroy" ? ({ status: "destroyed", freed: false } as const) : { freed: true };
    const record = (): void =>
      threads.update(id, { ...change, ...(removal === "destroy" && { updatedAt: Date.now() }) });
    return checkouts.exclusively(id, async () => {
      const root = threads.internals(id).worktreeRoot;
      if (!root) return record();
      const { path } = this.projects.require(threads.require(id).projectId);
      const shelf = new Shelf(id, root);
      await checkpoints.settled(id);
      if (this.isInPlace(id, root)) await this.shelve(id, shelf, removal, record);
      else {
        record();
        if (!existsSync(root) && existsSync(path))
          await gitOrNull(path, ["worktree", "remove", "--force", root]);
      }
      await checkouts.forget(root);
      if (removal === "destroy" && shelf.holdsFiles && existsSync(path))
        await shelf.dropBranch(path, (name) => this.isDisposable(id, name));
    });
  }

  /** Puts the worktree back if it is gone, and then calls `reopen`. Resolves with whether it needs its setup again. */
  bringBack(thread: Thread, reopen: () => void): Promise<boolean> {
    const { checkouts, threads } = this;
    const { id } = thread;
    return checkouts.exclusively(id, async () => {
      const root = threads.internals(id).worktreeRoot;
      if (!root || this.isInPlace(id, root)) {
        reopen();
        return false;
      }
      const project = this.projects.require(thread.projectId);
      refuseMissing(project);
      const shelf = new Shelf(id, root);
      const label = shelf.isInUse ? await shelf.readLabel() : null;
      await checkouts.forget(root);
      if (label) await shelf.bringBack(project.path);
      else
        for (const notice of await this.worktrees.recreate(project, thread, root))
          this.transcripts.notice(id, notice);
      const branch = (await currentBranch(root)) ?? thread.branch;
      threads.update(id, { branch, ...(branch !== thread.branch && { madeBranch: branch }) });
      reopen();
      // The work is back in the worktree, and a later restore must not bring back this older state.
      await shelf.remove();
      await gitOrNull(root, ["update-ref", "-d", savedRef(id)]);
      await this.standings.refresh(id);
      return !label || label.leftOut.length > 0;
    });
  }

  private async shelve(id: string, shelf: Shelf, removal: Removal, record: () => void): Promise<void> {
    const { checkouts } = this;
    const checkout = await checkouts.require(id);
    await this.standings.count(id);
    const baseTree = await checkouts.baseTree(id, checkout);
    let isShelved = false;
    const onShelved = (): void => {
      record();
      isShelved = true;
    };
    await checkouts
      .withIndexes(checkout, ({ exact }) =>
        shelf.putAway(checkout, { exact, baseTree, savesAll: removal === "destroy" }, onShelved),
      )
      .catch((error: unknown) => {
        if (!isShelved) throw error;
        this.log.warn({ err: error, threadId: id }, "could not thin a shelved worktree");
      });
    const { leftOut } = await shelf.readLabel();
    const kept =
      removal === "destroy"
        ? `The worktree was removed. Its work is saved in ${savedRef(id)}.`
        : "The worktree was put away to free the disk. Restore brings it back.";
    const text =
      leftOut.length > 0 ? `${kept} Left out, since a build makes them anew: ${leftOut.join(", ")}` : kept;
    this.transcripts.notice(id, { level: "info", text });
  }

  private isInPlace(id: string, root: string): boolean {
    const { status, freed } = this.threads.require(id);
    return status !== "destroyed" && !freed && existsSync(root);
  }

  private isDisposable(id: string, branch: string): boolean {
    const { projectId } = this.threads.require(id);
    const isBuiltOn = (other: Thread): boolean =>
      other.projectId === projectId && other.baseBranch === branch && other.status !== "destroyed";
    return branch === this.threads.internals(id).madeBranch && !this.threads.list().some(isBuiltOn);
  }
}

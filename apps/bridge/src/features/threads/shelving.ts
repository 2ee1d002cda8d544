import { existsSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "@trestle/protocol/refusal";
import type { Sample, Thread, WorkAtRisk } from "@trestle/protocol/thread";
import type { Logger } from "../../platform/log.ts";
import type { Projects } from "../../records/projects/projects.ts";
import { type CheckoutKey, keysOf } from "../../records/threads/checkouts.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import { type Checkouts, leadOf, refuseMissing } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { gitOrNull } from "../../workspace/git/git.ts";
import { currentBranch } from "../../workspace/git/repository.ts";
import { removeEmptyFolders } from "../../workspace/worktrees/intents.ts";
import { savedRef } from "../../workspace/worktrees/saved-work.ts";
import { Shelf } from "../../workspace/worktrees/shelf.ts";
import { findWorkAtRisk, NOTHING_AT_RISK } from "../../workspace/worktrees/work-at-risk.ts";
import type { Worktrees } from "../../workspace/worktrees/worktrees.ts";
import type { Standings } from "./standings.ts";

/** Destroying a thread also deletes its branch, and what is saved of it expires. */
export type Removal = "destroy" | "free";

interface Worktree {
  key: CheckoutKey;
  root: string;
  /** The user's own repository. */
  source: string;
  shelf: Shelf;
}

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
    const found = structuredClone(NOTHING_AT_RISK);
    for (const { key } of this.worktreesOf(id).filter((each) => this.isInPlace(each))) {
      const atRisk = await findWorkAtRisk((await this.checkouts.require(id, key.repository)).root);
      for (const [kind, { total, items }] of Object.entries(atRisk) as [keyof WorkAtRisk, Sample][]) {
        const lead = kind === "commits" ? key.repository && `${key.repository}: ` : leadOf(key);
        found[kind] = {
          total: found[kind].total + total,
          items: [...found[kind].items, ...items.map((item) => lead + item)],
        };
      }
    }
    return found;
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
      const worktrees = this.worktreesOf(id);
      await checkpoints.settled(id);
      const inPlace = worktrees.filter((each) => this.isInPlace(each));
      if (inPlace.length > 0) await this.shelve(id, inPlace, removal, record);
      else record();
      for (const worktree of worktrees) {
        const { key, root, shelf, source } = worktree;
        if (!inPlace.includes(worktree) && !existsSync(root) && existsSync(source))
          await gitOrNull(source, ["worktree", "remove", "--force", root]);
        await checkouts.forget(root);
        await removeEmptyFolders(root, id);
        if (removal === "destroy" && shelf.holdsFiles && existsSync(source))
          await shelf.dropBranch(source, (name) => this.isDisposable(key, name));
      }
    });
  }

  /** Puts the worktrees back that are gone, and then calls `reopen`. Resolves with whether it needs its setup again. */
  bringBack({ id, projectId }: Thread, reopen: () => void): Promise<boolean> {
    return this.checkouts.exclusively(id, async () => {
      const gone = this.worktreesOf(id).filter((each) => !this.isInPlace(each));
      let needsSetup = false;
      if (gone.length > 0) refuseMissing(this.projects.require(projectId));
      const missing = gone.find(({ source }) => !existsSync(source));
      if (missing)
        throw new Refusal(
          "NOT_FOUND",
          `The repository ${missing.source} no longer exists, so nothing was restored.`,
        );
      // After a failure the thread is still put away, and each shelf is still there for the next try.
      for (const worktree of gone) needsSetup = (await this.putBack(worktree)) || needsSetup;
      reopen();
      // The work is back in the worktree, and a later restore must not bring back this older state.
      for (const worktree of gone) await this.clear(worktree);
      if (gone.length > 0) await this.standings.refresh(id);
      return needsSetup;
    });
  }

  private worktreesOf(id: string): Worktree[] {
    const folder = this.threads.internals(id).worktreeRoot;
    if (!folder) return [];
    return keysOf(this.threads.require(id)).map((key) => ({
      key,
      root: join(folder, key.repository),
      source: this.checkouts.sourceOf(key),
      shelf: new Shelf(id, folder, key.repository),
    }));
  }

  /** Resolves with whether anything that setup makes is missing. */
  private async putBack({ key, root, source, shelf }: Worktree): Promise<boolean> {
    const thread = this.threads.checkout(key);
    const label = shelf.isInUse ? await shelf.readLabel() : null;
    await this.checkouts.forget(root);
    if (label) await shelf.bringBack(source);
    else
      for (const notice of await this.worktrees.recreate(
        { ...this.projects.require(thread.projectId), path: source },
        thread,
        root,
      ))
        this.transcripts.notice(thread.id, notice);
    const branch = (await currentBranch(root)) ?? thread.branch;
    this.threads.updateCheckout(key, { branch, ...(branch !== thread.branch && { madeBranch: branch }) });
    return !label || label.leftOut.length > 0;
  }

  private async clear({ key, root, shelf }: Worktree): Promise<void> {
    await shelf.remove();
    await gitOrNull(root, ["update-ref", "-d", savedRef(key.threadId)]);
  }

  /** If one of several cannot be put away, those before it come back. */
  private async shelve(
    id: string,
    worktrees: Worktree[],
    removal: Removal,
    record: () => void,
  ): Promise<void> {
    const { checkouts } = this;
    await this.standings.count(id);
    const shelved: Worktree[] = [];
    for (const worktree of worktrees) {
      const onShelved = (): void => {
        if (worktree === worktrees.at(-1)) record();
        shelved.push(worktree);
      };
      try {
        const checkout = await checkouts.require(id, worktree.key.repository);
        const baseTree = await checkouts.baseTree(checkout);
        await checkouts.withIndexes(checkout, ({ exact }) =>
          worktree.shelf.putAway(checkout, { exact, baseTree, savesAll: removal === "destroy" }, onShelved),
        );
      } catch (error) {
        if (shelved.includes(worktree))
          this.log.warn({ err: error, threadId: id }, "could not thin a shelved worktree");
        else {
          for (const each of shelved) await this.putBack(each).then(() => this.clear(each));
          throw error;
        }
      }
    }
    const labels = shelved.map(async ({ key, shelf }) =>
      (await shelf.readLabel()).leftOut.map((path) => leadOf(key) + path),
    );
    const leftOut = (await Promise.all(labels)).flat();
    const kept =
      removal === "destroy"
        ? `The worktree was removed. Its work is saved in ${savedRef(id)}.`
        : "The worktree was put away to free the disk. Restore brings it back.";
    const text =
      leftOut.length > 0 ? `${kept} Left out, since a build makes them anew: ${leftOut.join(", ")}` : kept;
    this.transcripts.notice(id, { level: "info", text });
  }

  private isInPlace({ key, root }: Worktree): boolean {
    const { status, freed } = this.threads.require(key.threadId);
    return status !== "destroyed" && !freed && existsSync(root);
  }

  private isDisposable(key: CheckoutKey, branch: string): boolean {
    const { projectId, madeBranch } = this.threads.checkout(key);
    const isBuiltOn = (other: Thread): boolean =>
      other.projectId === projectId &&
      other.status !== "destroyed" &&
      this.threads.checkout({ ...key, threadId: other.id }).baseBranch === branch;
    return branch === madeBranch && !this.threads.list().some(isBuiltOn);
  }
}

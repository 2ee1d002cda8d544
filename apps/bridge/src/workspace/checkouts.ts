import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { isAtWork } from "@trestle/protocol/activity";
import { Refusal } from "@trestle/protocol/refusal";
import { Changes } from "@trestle/system/changes";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { EventStream } from "../records/events.ts";
import type { Projects } from "../records/projects/projects.ts";
import type { Threads } from "../records/threads/threads.ts";
import { findBase } from "./git/base.ts";
import { type Checkout, FileIndex } from "./git/file-index.ts";
import { gitOrNull } from "./git/git.ts";
import { resolveCommit } from "./git/repository.ts";
import { subtree } from "./git/trees.ts";

export interface Indexes {
  exact: FileIndex;
  converted: FileIndex;
}

/** Finds the files that a thread works on, and lets one job at a time read or change each folder's. */
export class Checkouts {
  /** Carries the id of a thread whose files, branch or checkpoints Trestle has just changed. */
  readonly changes = new Changes<string>();
  private readonly indexes = new Map<string, Indexes & { scratch: string }>();
  private readonly perFolder = new KeyedQueue();
  private cleared: Promise<void> | undefined;

  constructor(
    private readonly projects: Projects,
    private readonly threads: Threads,
    private readonly scratch: string,
    events: EventStream,
  ) {
    events.listen((change) => {
      if (change.type !== "thread" || change.thread.status !== "destroyed") return;
      return this.forget(threads.internals(change.thread.id).worktreeRoot ?? "");
    });
  }

  /** A worktree belongs to its thread as a whole, also when the project is only a part of it. */
  folderOf(threadId: string): string {
    const { cwd, status } = this.threads.require(threadId);
    const { worktreeRoot } = this.threads.internals(threadId);
    if (worktreeRoot && status === "destroyed")
      throw new Refusal(
        "NOT_FOUND",
        "This thread's worktree was removed. Restore the thread to see its files.",
      );
    const folder = worktreeRoot ?? cwd;
    if (!existsSync(folder)) throw new Refusal("NOT_FOUND", `The folder ${folder} no longer exists.`);
    return folder;
  }

  /** Null if git does not look after the folder. */
  async find(threadId: string): Promise<Checkout | null> {
    const folder = this.folderOf(threadId);
    const answer = await gitOrNull(folder, ["rev-parse", "--show-toplevel", "--show-prefix"]);
    const [root, prefix = ""] = answer?.split("\n") ?? [];
    if (!root) return null;
    // The folder may merely lie inside a repository, such as one for dotfiles.
    const foreign =
      prefix !== "" &&
      (this.threads.require(threadId).worktree ||
        (await gitOrNull(root, ["cat-file", "-e", `HEAD:${prefix}`])) === null);
    return foreign ? null : { root, folder, prefix };
  }

  async require(threadId: string): Promise<Checkout> {
    const checkout = await this.find(threadId);
    if (checkout) return checkout;
    throw new Refusal(
      "PRECONDITION_FAILED",
      'This folder is not a git repository, so its changes cannot be tracked. Run "git init" in it.',
    );
  }

  /** For what changes files, which must not happen under an agent's hands. */
  requireAtRest(threadId: string): Promise<Checkout> {
    if (isAtWork(this.threads.require(threadId)))
      throw new Refusal("CONFLICT", "The agent is still at work. Stop it, or wait for its turn to end.");
    return this.require(threadId);
  }

  /** What a thread's work is compared with: where it left its base, or in the project's own folder the last commit. */
  async baseTree(threadId: string, checkout: Checkout): Promise<string> {
    const { projects, threads } = this;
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

  withIndexes<Result>(checkout: Checkout, work: (indexes: Indexes) => Promise<Result>): Promise<Result> {
    return this.perFolder.run(checkout.folder, async () => {
      this.cleared ??= rm(this.scratch, { recursive: true, force: true });
      await this.cleared;
      const scratch = join(this.scratch, randomUUID());
      const indexes = this.indexes.get(checkout.folder) ?? {
        scratch,
        exact: new FileIndex(checkout, "exact", join(scratch, "exact")),
        converted: new FileIndex(checkout, "converted", join(scratch, "converted")),
      };
      this.indexes.set(checkout.folder, indexes);
      return work(indexes);
    });
  }

  /** Frees the indexes of a worktree that is no longer in use. */
  private forget(folder: string): Promise<void> {
    return this.perFolder.run(folder, async () => {
      const indexes = this.indexes.get(folder);
      this.indexes.delete(folder);
      if (indexes) await rm(indexes.scratch, { recursive: true, force: true });
    });
  }
}

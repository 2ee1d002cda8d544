import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join, normalize } from "node:path";
import { isAtWork } from "@trestle/protocol/activity";
import type { Project } from "@trestle/protocol/project";
import { Refusal } from "@trestle/protocol/refusal";
import { Changes } from "@trestle/system/changes";
import type { HomePaths } from "@trestle/system/home";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import { runJob } from "../platform/jobs.ts";
import type { Projects } from "../records/projects/projects.ts";
import { type CheckoutKey, keysOf } from "../records/threads/checkouts.ts";
import type { Threads } from "../records/threads/threads.ts";
import { type Base, findBase, forkPoint, tipsOf } from "./git/base.ts";
import { type Aids, type Certainty, FileIndex } from "./git/file-index.ts";
import { FolderWatch } from "./git/folder-watch.ts";
import { gitOrNull } from "./git/git.ts";
import { resolveCommit } from "./git/repository.ts";
import type { scanFolder } from "./git/scan.ts";
import { type Checkout, subtree } from "./git/trees.ts";
import type { SandboxedBranches } from "./sandboxed-branches.ts";

/** One of a thread's checkouts. `position` is its place among them. */
export interface ThreadCheckout extends Checkout, CheckoutKey {
  position: number;
}

/** What makes a path within a checkout one from the thread's folder. */
export const leadOf = ({ repository }: Pick<CheckoutKey, "repository">): string =>
  repository && `${repository}/`;

/** The checkout that a path from the thread's folder is in, and the path from there. */
export function holderOf<Key extends Pick<CheckoutKey, "repository">>(
  checkouts: Key[],
  path: string,
): { checkout: Key; path: string } | undefined {
  const whole = normalize(path);
  const checkout = checkouts.find((each) => `${whole}/`.startsWith(leadOf(each)));
  return checkout && { checkout, path: checkout.repository ? whole.slice(leadOf(checkout).length) : path };
}

export interface Indexes {
  exact: FileIndex;
  converted: FileIndex;
}

/** About 5,000 files. */
const LARGE_INDEX_BYTES = 400_000;

function openIndexes(checkout: Checkout, scratch: string): Indexes & { aids?: Aids } {
  const size = statSync(join(checkout.gitFolder, "index"), { throwIfNoEntry: false })?.size ?? 0;
  const scan: Aids["scan"] = (request) => runJob<typeof scanFolder>("scanFolder", request);
  const aids = size > LARGE_INDEX_BYTES ? { watch: new FolderWatch(checkout), scan } : undefined;
  return {
    aids,
    exact: new FileIndex(checkout, "exact", join(scratch, "exact"), aids),
    converted: new FileIndex(checkout, "converted", join(scratch, "converted"), aids),
  };
}

type Places = Pick<Checkout, "root" | "prefix" | "gitFolder"> & { objects: string };

async function placesOf(folder: string): Promise<Places | null> {
  const asked = ["--show-toplevel", "--show-prefix", "--absolute-git-dir", "--path-format=absolute"];
  const answer = await gitOrNull(folder, ["rev-parse", ...asked, "--git-path", "objects"]);
  const [root, prefix = "", gitFolder = "", objects = ""] = answer?.split("\n") ?? [];
  return root ? { root, prefix, gitFolder, objects } : null;
}

export function refuseMissing({ id, path }: Project): void {
  if (existsSync(path)) return;
  const fix = `If it was moved, say where to in the app, or with "trestle project move ${id} PATH".`;
  throw new Refusal("NOT_FOUND", `The project's folder ${path} no longer exists. ${fix}`);
}

/** Finds the files that a thread works on, and lets one job at a time read or change each folder's. */
export class Checkouts {
  /** Carries the id of a thread whose files, branch or checkpoints Trestle has just changed. */
  readonly changes = new Changes<string>();
  private readonly indexes = new Map<string, ReturnType<typeof openIndexes>>();
  private readonly perFolder = new KeyedQueue();
  private readonly perThread = new KeyedQueue();
  private cleared: Promise<void> | undefined;

  constructor(
    private readonly projects: Projects,
    private readonly threads: Threads,
    private readonly paths: HomePaths,
    private readonly sandboxedBranches: SandboxedBranches,
  ) {}

  /** A worktree belongs to its thread as a whole, also when the project is only a part of it. */
  folderOf(threadId: string): string {
    const { cwd, status, freed, projectId } = this.threads.require(threadId);
    const { worktreeRoot } = this.threads.internals(threadId);
    if (worktreeRoot && (status === "destroyed" || freed))
      throw new Refusal(
        "NOT_FOUND",
        "This thread's worktree was removed. Restore the thread to see its files.",
      );
    const folder = worktreeRoot ?? cwd;
    if (existsSync(folder)) return folder;
    refuseMissing(this.projects.require(projectId));
    throw new Refusal("NOT_FOUND", `The folder ${folder} no longer exists.`);
  }

  /** Empty if git does not look after the thread's folder. A thread of several repositories has all of them, or fails. */
  async all(threadId: string): Promise<ThreadCheckout[]> {
    const thread = this.threads.require(threadId);
    const found: ThreadCheckout[] = [];
    for (const [position, key] of keysOf(thread).entries()) {
      const checkout = await this.locate(key, position);
      if (checkout) found.push(checkout);
      else if (key.repository) this.refuseUntracked(key);
    }
    return found;
  }

  /** With `repository`, only that one. */
  async requireAll(threadId: string, repository?: string): Promise<[ThreadCheckout, ...ThreadCheckout[]]> {
    if (repository) return [await this.require(threadId, repository)];
    const [first, ...others] = await this.all(threadId);
    return first ? [first, ...others] : this.refuseUntracked({ threadId, repository: "" });
  }

  /** The thread's only checkout, or the one that is named. */
  async require(threadId: string, repository = ""): Promise<ThreadCheckout> {
    const key = this.requireKey(threadId, repository);
    const position = Math.max(0, this.threads.require(threadId).repositories.indexOf(repository));
    return (await this.locate(key, position)) ?? this.refuseUntracked(key);
  }

  requireKey(threadId: string, repository = ""): CheckoutKey {
    const thread = this.threads.require(threadId);
    const key = keysOf(thread).find((each) => each.repository === repository);
    if (key) return key;
    const names = thread.repositories.join(", ");
    throw repository
      ? new Refusal(
          "NOT_FOUND",
          `This thread has no repository "${repository}".${names && ` It has ${names}.`}`,
        )
      : new Refusal("BAD_REQUEST", `This works on one repository, and this thread has several: ${names}.`);
  }

  /** The user's own folder that a checkout was made from. */
  sourceOf({ threadId, repository }: CheckoutKey): string {
    return join(this.projects.require(this.threads.require(threadId).projectId).path, repository);
  }

  /** For what changes files, which must not happen under an agent's hands. */
  refuseAtWork(threadId: string): void {
    if (isAtWork(this.threads.require(threadId)))
      throw new Refusal("CONFLICT", "The agent is still at work. Stop it, or wait for its turn to end.");
  }

  /** Keeps a commit, an undo and a destroy of one thread out of each other's way. */
  exclusively<Result>(threadId: string, work: () => Promise<Result>): Promise<Result> {
    return this.perThread.run(threadId, work);
  }

  /**
   * What a thread's work is compared with: where it left its base, or in the project's own folder the last commit.
   * `found` is its base, if the caller has just read that.
   */
  async baseTree(checkout: ThreadCheckout, found?: Base): Promise<string> {
    const { root, prefix, gitFolder } = checkout;
    const { worktree, baseBranch, forkCommit } = this.threads.checkout(checkout);
    if (!worktree) return subtree(checkout, "HEAD", prefix);
    const base = found ?? (await findBase(root, baseBranch));
    const tips = base ? tipsOf(base) : [(await resolveCommit(this.sourceOf(checkout), "HEAD")) ?? "HEAD"];
    // In the middle of a merge from the base, the files already hold the base's newer work.
    const merging = existsSync(join(gitFolder, "MERGE_HEAD")) && (await resolveCommit(root, "MERGE_HEAD"));
    const fromBase =
      merging && (await gitOrNull(root, ["rev-list", "-1", merging, "--not", ...tips, "--"])) === "";
    const fork = fromBase ? merging : await forkPoint(root, tips, forkCommit);
    return subtree(checkout, fork ?? "HEAD", prefix);
  }

  withIndexes<Result>(checkout: Checkout, work: (indexes: Indexes) => Promise<Result>): Promise<Result> {
    return this.perFolder.run(checkout.folder, () => {
      const scratch = this.scratchOf(checkout.folder);
      const indexes = this.indexes.get(checkout.folder) ?? openIndexes(checkout, scratch);
      this.indexes.set(checkout.folder, indexes);
      return work(indexes);
    });
  }

  /** The tree of a checkout's files as a commit would have them now. */
  async readTree(checkout: Checkout, certainty?: Certainty): Promise<string> {
    return (await this.withIndexes(checkout, ({ converted }) => converted.read(certainty))).tree;
  }

  /** One for each of the thread's checkouts, with spaces between. */
  async readTrees(threadId: string, certainty?: Certainty): Promise<string> {
    const all = await this.requireAll(threadId);
    return (await Promise.all(all.map((checkout) => this.readTree(checkout, certainty)))).join(" ");
  }

  /** Reads the worktree of a thread that is not stored yet, so that its first checkpoint need not. */
  async readAhead(threadId: string, folder: string): Promise<void> {
    const places = await placesOf(folder);
    const checkout = places && (await this.checkoutAt(threadId, folder, places));
    if (checkout) await this.withIndexes(checkout, ({ exact }) => exact.read());
  }

  /** Drops the indexes of a folder that is gone, or whose repository has moved. */
  forget(folder: string): Promise<void> {
    return this.perFolder.run(folder, async () => {
      this.indexes.get(folder)?.aids?.watch.close();
      this.indexes.delete(folder);
      await rm(this.scratchOf(folder), { recursive: true, force: true, maxRetries: 3 });
    });
  }

  private async locate(key: CheckoutKey, position: number): Promise<ThreadCheckout | null> {
    const { threadId, repository } = key;
    const folder = join(this.folderOf(threadId), repository);
    const places = await placesOf(folder);
    if (!places) return null;
    const { root, prefix, gitFolder } = places;
    // The folder may merely lie inside a repository, such as one for dotfiles.
    const foreign =
      prefix !== "" &&
      (this.threads.require(threadId).worktree ||
        repository !== "" ||
        (await gitOrNull(root, ["cat-file", "-e", `HEAD:${prefix}`])) === null);
    if (foreign) return null;
    if (this.threads.require(threadId).mode === "sandboxed")
      await this.sandboxedBranches.settle({ ...key, position, root, gitFolder });
    return { ...key, position, ...(await this.checkoutAt(threadId, folder, places)) };
  }

  private refuseUntracked(key: CheckoutKey): never {
    const { projectId, worktree } = this.threads.require(key.threadId);
    refuseMissing(this.projects.require(projectId));
    if (worktree) {
      const fix = `If the project was moved, run "trestle project move ${projectId} PATH". Otherwise run "git worktree repair" in it.`;
      throw new Refusal(
        "PRECONDITION_FAILED",
        `This worktree has lost its link to ${this.sourceOf(key)}. ${fix}`,
      );
    }
    throw new Refusal(
      "PRECONDITION_FAILED",
      `${key.repository || "This folder"} is not a git repository, so its changes cannot be tracked. Run "git init" in it.`,
    );
  }

  private scratchOf(folder: string): string {
    return join(this.paths.indexes, createHash("sha256").update(folder).digest("hex").slice(0, 24));
  }

  private async checkoutAt(
    threadId: string,
    folder: string,
    { objects, ...places }: Places,
  ): Promise<Checkout> {
    this.cleared ??= rm(this.paths.indexes, { recursive: true, force: true });
    await this.cleared;
    const [scratch, vault] = [
      join(this.scratchOf(folder), "objects"),
      join(this.paths.vaults, threadId, "objects"),
    ];
    for (const each of [scratch, vault]) await mkdir(each, { recursive: true, mode: 0o700 });
    // Quoted, since a path may hold the colon that parts them.
    const others = [objects, vault].map((path) => JSON.stringify(path)).join(":");
    return {
      ...places,
      folder,
      env: { GIT_OBJECT_DIRECTORY: scratch, GIT_ALTERNATE_OBJECT_DIRECTORIES: others },
    };
  }
}

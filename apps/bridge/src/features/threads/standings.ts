import { isAtWork } from "@trestle/protocol/activity";
import type { Thread, ThreadReport } from "@trestle/protocol/thread";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Logger } from "../../platform/log.ts";
import type { EventStream } from "../../records/events.ts";
import type { ThreadChange } from "../../records/threads/store.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import { shownChanges, totalsOf } from "../../workspace/checkpoints/shown-changes.ts";
import { type Base, findBase, forkPoint, isAncestor, renamedTo, tipsOf } from "../../workspace/git/base.ts";
import { renameUnpushed, slug } from "../../workspace/git/branch-names.ts";
import { readStatus } from "../../workspace/git/branch-state.ts";
import { gitOrNull } from "../../workspace/git/git.ts";
import { operationIn, workingBranch } from "../../workspace/git/git-state.ts";
import { hasLanded, isCopiedInto } from "../../workspace/git/landed.ts";
import { resolveCommit } from "../../workspace/git/repository.ts";
import { editedSubmodules } from "../../workspace/git/submodules.ts";
import type { Checkout } from "../../workspace/git/trees.ts";

/** Keeps what is stored of a thread's branch, base and landing in step with git, which others change too. */
export class Standings {
  private readonly perThread = new KeyedQueue();

  constructor(
    private readonly checkouts: Checkouts,
    private readonly log: Logger,
    private readonly threads: Threads,
    events: EventStream,
  ) {
    events.listen((change) => {
      if (change.type === "turn-ended") return this.count(change.thread.id);
      if (change.type === "thread" && change.thread.title !== (change.previous ?? change.thread).title)
        return this.refresh(change.thread.id);
    });
  }

  /** It never rejects. Of a folder that cannot be read, what was last seen stands. */
  refresh(threadId: string): Promise<void> {
    return this.look(threadId, (checkout) => this.follow(threadId, checkout));
  }

  /** Also counts its lines, which takes a look at every file. */
  count(threadId: string): Promise<void> {
    const { checkouts } = this;
    return this.look(threadId, async (checkout) => {
      await this.follow(threadId, checkout);
      const before = { tree: await checkouts.baseTree(threadId, checkout), extras: null };
      const { tree } = await checkouts.withIndexes(checkout, ({ converted }) => converted.read());
      const { fileCount, ...lines } = totalsOf(
        await shownChanges(checkout, { before, after: { tree, extras: null } }),
      );
      this.store(threadId, { ...lines, changedFiles: fileCount });
    });
  }

  async report(threadId: string): Promise<ThreadReport> {
    await this.count(threadId);
    const thread = this.threads.require(threadId);
    return { ...thread, base: thread.baseBranch };
  }

  drained(): Promise<void> {
    return this.perThread.drained();
  }

  private look(threadId: string, work: (checkout: Checkout) => Promise<void>): Promise<void> {
    return this.perThread
      .run(threadId, async () => {
        const { worktree, status } = this.threads.require(threadId);
        // The project's own folder goes on without a thread that has ended.
        if (!worktree && (status === "archived" || status === "destroyed")) return;
        const checkout = await this.checkouts.find(threadId).catch(() => null);
        if (checkout) await work(checkout);
      })
      .catch((error: unknown) =>
        this.log.warn({ err: error, threadId }, "could not read where a thread stands"),
      );
  }

  private async follow(threadId: string, checkout: Checkout): Promise<void> {
    const { root } = checkout;
    const thread = this.threads.require(threadId);
    const found = (await workingBranch(checkout)) ?? thread.branch;
    if (found !== thread.branch) this.store(threadId, { branchTitle: null });
    const branch = (await this.nameAfterTitle(thread, checkout)) ?? found;
    const { madeBranch } = this.threads.internals(threadId);
    const isRenamed =
      madeBranch && branch !== thread.branch && (await renamedTo(root, madeBranch)) === branch;
    this.store(threadId, { branch, ...(isRenamed && { madeBranch: branch }) });
    if (!thread.baseBranch) return;
    const base =
      (await findBase(root, thread.baseBranch)) ??
      (await findBase(root, await renamedTo(root, thread.baseBranch)));
    const change = base && (await this.standingOn(base, thread, checkout));
    // The user may have chosen another base meanwhile.
    if (!change || this.threads.require(threadId).baseBranch !== thread.baseBranch) return;
    this.store(threadId, { ...change, baseBranch: base.name });
    if (change.landed && !thread.landed) this.passOnBase({ ...thread, branch }, base.name);
  }

  /** Resolves with the branch's new name, if it has been given one. */
  private async nameAfterTitle(thread: Thread, checkout: Checkout): Promise<string | undefined> {
    const { id, title, branch, status } = thread;
    const { branchTitle, pushedCommit } = this.threads.internals(id);
    if (branchTitle === null || branchTitle === title || !branch || status !== "active" || isAtWork(thread))
      return undefined;
    const name =
      pushedCommit === null ? await renameUnpushed(checkout, branch, `trestle/${slug(title)}`) : null;
    if (name && name !== branch) {
      // Now, since the next thread may take the old name.
      this.passOnBase(thread, name);
      this.store(id, { branch: name, madeBranch: name });
    }
    this.store(id, { branchTitle: name && title });
    return name ?? undefined;
  }

  private async standingOn(base: Base, thread: Thread, checkout: Checkout): Promise<ThreadChange> {
    const { root } = checkout;
    const head = await resolveCommit(root, "HEAD");
    if (!head || (await operationIn(checkout))) return { landed: false };
    const stored = this.threads.internals(thread.id);
    const tips = tipsOf(base);
    const holds = stored.forkCommit !== null && (await isAncestor(root, stored.forkCommit, head));
    const kept = holds ? stored.forkCommit : await forkPoint(root, tips, stored.forkCommit);
    const forkCommit =
      (await landedPart(checkout, base, head, kept, [stored.workCommit, stored.pushedCommit])) ?? kept;
    const own = await gitOrNull(root, [
      "rev-list",
      "-1",
      head,
      "--not",
      ...tips,
      ...[forkCommit ?? []].flat(),
      "--",
    ]);
    const workCommit = own ? head : stored.workCommit;
    const change = { ...(forkCommit !== stored.forkCommit && { forkCommit }), workCommit };
    // Between two commits of a turn, work looks finished that is not.
    if (isAtWork(thread)) return change;
    const isUntouched = head === forkCommit && workCommit === null && holds;
    const landed =
      !isUntouched &&
      (await hasLanded(checkout, base, workCommit)) &&
      (await readStatus(checkout)).length + (await editedSubmodules(checkout)).length === 0;
    return { ...change, landed };
  }

  /** Threads that were built on one follow its branch to a new name, or to where it has landed. */
  private passOnBase({ id, projectId, branch }: Thread, base: string): void {
    if (branch !== this.threads.internals(id).madeBranch) return;
    for (const other of this.threads.list())
      if (other.projectId === projectId && other.baseBranch === branch && other.id !== id) {
        this.store(other.id, { baseBranch: base });
        this.checkouts.changes.notify(other.id);
      }
  }

  private store(threadId: string, change: ThreadChange): void {
    const known: ThreadChange = { ...this.threads.require(threadId), ...this.threads.internals(threadId) };
    const differs = Object.entries(change).some(
      ([field, value]) => known[field as keyof ThreadChange] !== value,
    );
    if (differs) this.threads.update(threadId, change);
  }
}

/** An earlier tip that the base has a copy of. Only what follows it is still the thread's own, as after a squashed pull request. */
async function landedPart(
  checkout: Checkout,
  base: Base,
  head: string,
  fork: string | null,
  tips: (string | null)[],
): Promise<string | undefined> {
  const { root } = checkout;
  for (const tip of new Set(tips)) {
    if (!tip || !fork || tip === head || tip === fork) continue;
    const isOwn = (await isAncestor(root, fork, tip)) && (await isAncestor(root, tip, head));
    if (isOwn && (await isCopiedInto(checkout, base, tip)) && !(await isCopiedInto(checkout, base)))
      return tip;
  }
  return undefined;
}

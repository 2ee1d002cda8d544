import { isAtWork } from "@trestle/protocol/activity";
import type { ThreadReport } from "@trestle/protocol/thread";
import { Changes } from "@trestle/system/changes";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Logger } from "../../platform/log.ts";
import type { EventStream } from "../../records/events.ts";
import type { CheckoutKey, ThreadView } from "../../records/threads/checkouts.ts";
import type { ThreadChange } from "../../records/threads/store.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkouts, ThreadCheckout } from "../../workspace/checkouts.ts";
import { shownChanges, totalsOf } from "../../workspace/checkpoints/shown-changes.ts";
import { type Base, findBase, forkPoint, isAncestor, tipsOf } from "../../workspace/git/base.ts";
import { slug } from "../../workspace/git/branch-names.ts";
import { renamedTo, renameUnpushed } from "../../workspace/git/branch-renames.ts";
import { readStatus } from "../../workspace/git/branch-state.ts";
import { gitOrNull } from "../../workspace/git/git.ts";
import { operationIn, workingHead } from "../../workspace/git/git-state.ts";
import { hasLanded, isCopiedInto } from "../../workspace/git/landed.ts";
import { editedSubmodules } from "../../workspace/git/submodules.ts";
import type { Checkout } from "../../workspace/git/trees.ts";
import type { SandboxedBranches } from "../../workspace/sandboxed-branches.ts";

/** Keeps what is stored of a thread's branch, base and landing in step with git, which others change too. */
export class Standings {
  /** Tells which files a thread was just seen to have, as a tree for each checkout. */
  readonly counted = new Changes<{ threadId: string; trees: string }>();
  private readonly lastSeen = new Map<string, string>();
  private readonly perThread = new KeyedQueue();

  constructor(
    private readonly checkouts: Checkouts,
    private readonly log: Logger,
    private readonly threads: Threads,
    private readonly events: EventStream,
    private readonly sandboxedBranches: SandboxedBranches,
  ) {
    events.listen((change) => {
      if (change.type === "turn-ended") return this.count(change.thread.id, "after-turn");
      if (change.type === "thread" && change.thread.title !== (change.previous ?? change.thread).title)
        return this.refresh(change.thread.id);
    });
  }

  /** It never rejects. Of a folder that cannot be read, what was last seen stands. */
  refresh(threadId: string): Promise<void> {
    return this.look(threadId, async (all) => {
      for (const checkout of all) await this.follow(checkout);
    });
  }

  /** Also counts its lines, which takes a look at every file. */
  count(threadId: string, when?: "after-turn"): Promise<void> {
    const { checkouts } = this;
    return this.look(threadId, async (all) => {
      const trees: string[] = [];
      const bases: string[] = [];
      for (const checkout of all) {
        const [base, tree] = await Promise.all([
          this.follow(checkout).then((found) => checkouts.baseTree(checkout, found)),
          checkouts.readTree(checkout, "watched"),
        ]);
        const [before, after] = [
          { tree: base, extras: null },
          { tree, extras: null },
        ];
        const { fileCount, ...lines } = totalsOf(await shownChanges(checkout, { before, after }));
        this.store(checkout, { ...lines, changedFiles: fileCount });
        trees.push(tree);
        bases.push(base);
      }
      this.counted.notify({ threadId, trees: trees.join(" ") });
      // A merge can change what is the thread's own work, and leave every file as it was.
      const [seen, thread] = [[...trees, ...bases].join(" "), this.threads.require(threadId)];
      if (!when && !thread.turn && seen !== this.lastSeen.get(threadId))
        this.events.publish({ type: "files-changed", thread });
      this.lastSeen.set(threadId, seen);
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

  private look(threadId: string, work: (all: ThreadCheckout[]) => Promise<void>): Promise<void> {
    return this.perThread
      .run(threadId, async () => {
        const { worktree, status } = this.threads.require(threadId);
        // The project's own folder goes on without a thread that has ended.
        if (!worktree && (status === "archived" || status === "destroyed")) return;
        const all = await this.checkouts.all(threadId).catch(() => []);
        if (all.length > 0) await work(all);
      })
      .catch((error: unknown) =>
        this.log.warn({ err: error, threadId }, "could not read where a thread stands"),
      );
  }

  /** Resolves with the base that it has stored, if any. */
  private async follow(checkout: ThreadCheckout): Promise<Base | undefined> {
    const { root } = checkout;
    const thread = this.threads.checkout(checkout);
    const { head, branch: working } = await workingHead(checkout);
    const found = working ?? thread.branch;
    if (found !== thread.branch) this.store(checkout, { branchTitle: null });
    const branch = (await this.nameAfterTitle(thread, checkout)) ?? found;
    const { madeBranch } = this.threads.checkout(checkout);
    const isRenamed =
      madeBranch && branch !== thread.branch && (await renamedTo(root, madeBranch)) === branch;
    this.store(checkout, { branch, ...(isRenamed && { madeBranch: branch }) });
    if (!thread.baseBranch) return undefined;
    const base =
      (await findBase(root, thread.baseBranch)) ??
      (await findBase(root, await renamedTo(root, thread.baseBranch)));
    const change = base && (await this.standingOn(base, head, thread, checkout));
    // The user may have chosen another base meanwhile.
    if (!change || this.threads.checkout(checkout).baseBranch !== thread.baseBranch) return undefined;
    this.store(checkout, { ...change, baseBranch: base.name });
    if (change.landed && !thread.landed) this.passOnBase(checkout, branch, base.name);
    return base;
  }

  /** Resolves with the branch's new name, if it has been given one. */
  private async nameAfterTitle(thread: ThreadView, checkout: ThreadCheckout): Promise<string | undefined> {
    const { title, branch, status } = thread;
    const { branchTitle, pushedCommit } = this.threads.checkout(checkout);
    if (branchTitle === null || branchTitle === title || !branch || status !== "active" || isAtWork(thread))
      return undefined;
    if (!this.sandboxedBranches.canGrant(checkout)) return undefined;
    const grant = (ref: string): Promise<void> => this.sandboxedBranches.grant(checkout, ref);
    const name =
      pushedCommit === null
        ? await renameUnpushed(checkout.root, branch, `trestle/${slug(title)}`, grant)
        : null;
    if (name && name !== branch) {
      // Now, since the next thread may take the old name.
      this.passOnBase(checkout, branch, name);
      this.store(checkout, { branch: name, madeBranch: name });
    }
    this.store(checkout, { branchTitle: name && title });
    return name ?? undefined;
  }

  private async standingOn(
    base: Base,
    head: string | null,
    thread: ThreadView,
    checkout: ThreadCheckout,
  ): Promise<ThreadChange> {
    const { root } = checkout;
    if (!head || (await operationIn(checkout))) return { landed: false };
    const stored = this.threads.checkout(checkout);
    const tips = tipsOf(base);
    const holds =
      stored.forkCommit === head ||
      (stored.forkCommit !== null && (await isAncestor(root, stored.forkCommit, head)));
    const kept = holds ? stored.forkCommit : await forkPoint(root, tips, stored.forkCommit);
    const forkCommit =
      (await landedPart(checkout, base, head, kept, [stored.workCommit, stored.pushedCommit])) ?? kept;
    const others = [tips, forkCommit ?? []].flat();
    const own =
      !others.includes(head) && (await gitOrNull(root, ["rev-list", "-1", head, "--not", ...others, "--"]));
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
  private passOnBase(key: CheckoutKey, branch: string | null, base: string): void {
    const { projectId, madeBranch } = this.threads.checkout(key);
    if (branch !== madeBranch) return;
    for (const { id: threadId } of this.threads.list().filter((other) => other.projectId === projectId)) {
      const other = { threadId, repository: key.repository };
      if (threadId === key.threadId || this.threads.checkout(other).baseBranch !== branch) continue;
      this.store(other, { baseBranch: base });
      this.checkouts.changes.notify(threadId);
    }
  }

  private store(key: CheckoutKey, change: ThreadChange): void {
    const known: ThreadChange = this.threads.checkout(key);
    const differs = Object.entries(change).some(
      ([field, value]) => known[field as keyof ThreadChange] !== value,
    );
    if (differs) this.threads.updateCheckout(key, change);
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

import { Refusal } from "@trestle/protocol/refusal";
import type { BranchState } from "@trestle/protocol/review";
import type { Thread } from "@trestle/protocol/thread";
import type { ProgramResult } from "../../platform/run-program.ts";
import { keysOf } from "../../records/threads/checkouts.ts";
import type { ThreadChange, ThreadInternals } from "../../records/threads/store.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { ThreadCheckout } from "../../workspace/checkouts.ts";
import { type Base, fetchBase, findBase, forkPoint, tipsOf } from "../../workspace/git/base.ts";
import { type GitOptions, git } from "../../workspace/git/git.ts";
import { provideHooks } from "../../workspace/git/hooks.ts";
import { withNewMarkers } from "../../workspace/git/markers.ts";
import { named } from "../../workspace/git/raw-paths.ts";
import { syncSubmodules } from "../../workspace/git/submodules.ts";
import type { UserGit } from "../../workspace/git/user-git.ts";

// Someone has pressed a button and waits, so this may take longer than at a thread's start.
const FETCH_PATIENCE_MS = 60_000;

/** One step of landing, for one thread as it stood when the step began. */
export class Step {
  /** They go with the outcome, if the step succeeds. */
  readonly warnings = new Set<string>();

  constructor(
    readonly userGit: UserGit,
    private readonly threads: Threads,
    /** As it would be with only this checkout. */
    readonly thread: Thread,
    readonly checkout: ThreadCheckout,
    readonly state: BranchState,
    /** The user's own checkout, which has their hooks and submodules. */
    readonly source: string | null,
  ) {}

  get stored(): ThreadInternals {
    return this.threads.checkout(this.checkout);
  }

  store(change: ThreadChange): void {
    this.threads.updateCheckout(this.checkout, change);
  }

  /** The thread that has a folder as its own. */
  threadIn(root: string): Thread | undefined {
    return this.threads
      .list()
      .find(
        (thread) =>
          thread.worktree && keysOf(thread).some((key) => this.threads.checkout(key).worktreeRoot === root),
      );
  }

  /** In the user's name, and with their hooks. */
  async git(args: string[], options: GitOptions = {}, root = this.checkout.root): Promise<ProgramResult> {
    const { config, missing } = await provideHooks(root, this.source);
    if (missing)
      this.warnings.add(
        `No hook has run: core.hooksPath names ${missing}, which is neither here nor in your checkout.`,
      );
    const skipsHooks = this.thread.mode === "sandboxed";
    return this.userGit.run(root, args, {
      ...options,
      skipsHooks,
      config: [...config, ...(options.config ?? [])],
    });
  }

  head(): Promise<string> {
    return git(this.checkout.root, ["rev-parse", "--verify", "HEAD"]);
  }

  fork(base: Base | null): Promise<string | null> {
    return forkPoint(this.checkout.root, tipsOf(base), this.stored.forkCommit);
  }

  /** `since` is the commit that was checked out before. Without it, only those move that lag behind. */
  async followSubmodules(since?: string): Promise<void> {
    const sync = { source: this.source, fill: since !== undefined, since };
    const { problems } = await syncSubmodules(this.userGit, this.checkout.root, sync);
    for (const problem of problems) this.warnings.add(`A submodule could not be updated: ${problem}`);
  }

  /** The base, once its remote has been asked. */
  async freshBase(): Promise<Base> {
    const base = await this.requireBase();
    if (await fetchBase(this.userGit, this.checkout.root, base, FETCH_PATIENCE_MS))
      this.warnings.add(`${base.name} could not be fetched, so it was taken as last seen.`);
    return this.requireBase();
  }

  async requireBase(): Promise<Base> {
    const { baseBranch } = this.thread;
    const base = await findBase(this.checkout.root, baseBranch);
    if (base) return base;
    const why = baseBranch
      ? `Its base, ${baseBranch}, no longer exists. Choose another.`
      : "This thread has no base branch.";
    throw new Refusal("PRECONDITION_FAILED", why);
  }

  requireBranch(): string {
    if (this.state.branch) return this.state.branch;
    throw new Refusal(
      "CONFLICT",
      'The folder is on no branch. "git switch -c NAME" makes one that keeps its commits.',
    );
  }

  refuseUnfinished(): void {
    const { operation } = this.state;
    if (operation) throw new Refusal("CONFLICT", `A ${operation} is in progress. Finish or abort it first.`);
  }

  /** Those that any of the `earlier` commits has already are somebody's own text. */
  async refuseMarkers(tree: string, earlier: (string | null)[]): Promise<void> {
    const marked = await withNewMarkers(
      { root: this.checkout.root },
      tree,
      earlier.flatMap((each) => each ?? []),
    );
    if (marked.length === 0) return;
    const meant =
      "If they are meant to be there, give those files another conflict-marker-size in .gitattributes.";
    throw new Refusal(
      "CONFLICT",
      `Conflict markers are left in ${named(marked)}. Resolve them first. ${meant}`,
    );
  }
}

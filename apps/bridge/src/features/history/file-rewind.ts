import { Refusal } from "@trestle/protocol/refusal";
import type { Unclaimed } from "@trestle/protocol/review";
import type { EndedCheckpoint } from "../../records/checkpoints.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { ThreadCheckout } from "../../workspace/checkouts.ts";
import type { Checkpoints, OwnStep } from "../../workspace/checkpoints/checkpoints.ts";
import { type Items, listItems, type Snapshot } from "../../workspace/checkpoints/items.ts";
import { CHECKPOINT_REFS } from "../../workspace/checkpoints/refs.ts";
import { changedByTurn, changedPaths, planReversal } from "../../workspace/checkpoints/reversal.ts";
import { isSameBranch } from "../../workspace/git/branch-renames.ts";
import { git } from "../../workspace/git/git.ts";
import { type GitState, readGitState, refreshIndex, reverseGitState } from "../../workspace/git/git-state.ts";
import { named, type RawPath } from "../../workspace/git/raw-paths.ts";
import { resolveCommit, worktreeOf } from "../../workspace/git/repository.ts";
import { syncSubmodules } from "../../workspace/git/submodules.ts";
import type { UserGit } from "../../workspace/git/user-git.ts";
import type { Claims } from "../review/claims.ts";

export interface FilesRewound {
  /** Too large to have been saved, so left alone. */
  spared: RawPath[];
  /** Whether it took back more than the first checkpoint's own changes. */
  tookMore: boolean;
}

/** Takes a thread's files back past a run of checkpoints, in one step that has a checkpoint of its own. */
export class FileRewind {
  constructor(
    private readonly checkpoints: Checkpoints,
    private readonly claims: Claims,
    private readonly threads: Threads,
    private readonly userGit: UserGit,
  ) {}

  /** `passed` is oldest first. `record` is a part of the step. */
  async run(
    checkout: ThreadCheckout,
    passed: [EndedCheckpoint, ...EndedCheckpoint[]],
    policy: Unclaimed,
    record: (outcome: FilesRewound) => void,
  ): Promise<void> {
    const [first] = passed;
    const { threadId } = first;
    const { before: target, after: left } = await this.checkpoints.snapshotsOf(checkout, first);
    // A worktree is the thread's alone, so all of it goes back, with the commits made since.
    const state = this.threads.require(threadId).worktree ? target.extras?.git : undefined;
    await this.checkpoints.around(checkout, { threadId, kind: "rewind", label: "Rewind" }, async (step) => {
      const [before, now] = [await listItems(checkout, target), await listItems(checkout, step.before)];
      const { after, paths } = state
        ? { after: now, paths: changedByTurn(before, now) }
        : await this.ownChanges(checkout, passed, policy);
      const plan = await planReversal(checkout, { before, after, now }, paths, state ? "all" : "above-paths");
      if (plan.conflicts.length > 0)
        throw new Refusal(
          "CONFLICT",
          `Later edits clash with this rewind in ${named(plan.conflicts)}. Nothing was changed.`,
        );
      const differsFrom = ({ extras }: Snapshot, items: Items): boolean =>
        extras?.git.head !== step.before.extras.git.head || changedByTurn(items, now).length > 0;
      const tookMore =
        state !== undefined &&
        differsFrom(target, before) &&
        differsFrom(left, await listItems(checkout, left));
      await step.apply(plan.edits, async () => {
        const { git: current } = step.before.extras;
        if (state) await this.setGitState(checkout, threadId, step, state);
        try {
          record({ spared: plan.spared, tookMore });
        } catch (error) {
          if (state) await this.setGitState(checkout, threadId, step, current);
          throw error;
        }
      });
      const since = step.before.extras.git.head ?? undefined;
      if (state) await syncSubmodules(this.userGit, checkout.root, { source: null, fill: false, since });
    });
  }

  /** In a shared folder, only what the thread's own steps changed is taken back. */
  private async ownChanges(
    checkout: ThreadCheckout,
    passed: EndedCheckpoint[],
    policy: Unclaimed,
  ): Promise<{ after: Items; paths: RawPath[] }> {
    const [own, unclaimed] = [new Set<RawPath>(), new Set<RawPath>()];
    let after: Items | undefined;
    for (const checkpoint of passed) {
      const snapshots = await this.checkpoints.snapshotsOf(checkout, checkpoint);
      const sides = await this.checkpoints.itemsOf(checkout, checkpoint, snapshots);
      const paths = changedByTurn(sides.before, sides.after);
      const between = after ? changedPaths(after, sides.before) : [];
      for (const path of paths) own.add(path);
      for (const path of [...between, ...(await this.claims.unclaimed(checkout, checkpoint, paths, sides))])
        unclaimed.add(path);
      after = sides.after;
    }
    const doubtful = [...own].filter((path) => unclaimed.has(path));
    if (policy === "refuse" && doubtful.length > 0)
      throw new Refusal(
        "CONFLICT",
        `These changes may be yours or another thread's: ${named(doubtful)}. Nothing was rewound. Choose what happens to them with --unclaimed keep or --unclaimed undo.`,
      );
    return {
      after: after ?? new Map(),
      paths: [...own].filter((path) => policy === "undo" || !unclaimed.has(path)),
    };
  }

  private async setGitState(
    checkout: ThreadCheckout,
    threadId: string,
    { number }: OwnStep,
    wanted: GitState,
  ): Promise<void> {
    const { root } = checkout;
    const { head, branch } = await readGitState(checkout);
    if (wanted.head && (head !== wanted.head || branch !== wanted.branch)) {
      // A branch that has been renamed since is still the one to move, and another worktree's never is.
      const isOther =
        wanted.branch !== null &&
        !(await isSameBranch(root, wanted.branch, branch)) &&
        (await resolveCommit(root, `refs/heads/${wanted.branch}`)) &&
        !(await worktreeOf(root, wanted.branch));
      await git(root, ["read-tree", "--reset", wanted.head]);
      if (isOther) await git(root, ["symbolic-ref", "HEAD", `refs/heads/${wanted.branch}`]);
      const left = await resolveCommit(root, "HEAD");
      // So that git never collects the commits that are set aside.
      for (const commit of new Set([head ?? [], left ?? []].flat()))
        await git(root, [
          "update-ref",
          `${CHECKPOINT_REFS}/${threadId}/${number}-${commit.slice(0, 12)}`,
          commit,
        ]);
      await git(root, [
        "update-ref",
        "-m",
        "trestle: rewind",
        ...(wanted.branch ? [] : ["--no-deref"]),
        "HEAD",
        wanted.head,
      ]);
      await refreshIndex(root);
    }
    const now = await readGitState(checkout);
    await reverseGitState(checkout, { before: wanted, after: now, now, mayMoveHead: false });
  }
}

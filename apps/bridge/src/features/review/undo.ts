import { isDeepStrictEqual } from "node:util";
import { Refusal } from "@trestle/protocol/refusal";
import { isUndoable, type Unclaimed, type UndoPreview } from "@trestle/protocol/review";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { EndedCheckpoint } from "../../records/checkpoints.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { type Items, listItems, type Snapshot } from "../../workspace/checkpoints/items.ts";
import { changedByTurn, changedPaths, planReversal } from "../../workspace/checkpoints/reversal.ts";
import { reverseGitState } from "../../workspace/git/git-state.ts";
import { named, type RawPath, shownPath } from "../../workspace/git/raw-paths.ts";
import { editedSubmodules } from "../../workspace/git/submodules.ts";
import type { Checkout } from "../../workspace/git/trees.ts";
import { sample } from "../../workspace/worktrees/work-at-risk.ts";
import type { Standings } from "../threads/standings.ts";
import type { Claims } from "./claims.ts";

/** What happened between a checkpoint's two snapshots. */
interface Happened {
  checkpoint: EndedCheckpoint;
  snapshots: Record<"before" | "after", Snapshot>;
  items: Record<"before" | "after", Items>;
  paths: RawPath[];
  unclaimed: RawPath[];
}

/** Takes back changes to a thread's files, each time with a checkpoint that takes that back. */
export class TurnUndo {
  constructor(
    private readonly checkouts: Checkouts,
    private readonly checkpoints: Checkpoints,
    private readonly claims: Claims,
    private readonly conversations: Conversations,
    private readonly standings: Standings,
    private readonly transcripts: Transcripts,
  ) {}

  async preview(threadId: string, number: number): Promise<UndoPreview> {
    const checkout = await this.checkouts.require(threadId);
    const { paths, unclaimed } = await this.read(checkout, this.checkpoints.store.require(threadId, number));
    return { files: sample(paths.map(shownPath)), unclaimed: sample(unclaimed.map(shownPath)) };
  }

  /** With no number, it takes the latest turn or discard that changed something and is not undone. */
  undo(threadId: string, number: number | undefined, policy: Unclaimed): Promise<number> {
    const { store } = this.checkpoints;
    return this.atRest(threadId, async (checkout) => {
      const chosen = this.checkpoints
        .list(threadId)
        .find((entry) => (number ? entry.number === number : isUndoable(entry)));
      if (!chosen)
        throw new Refusal(
          "NOT_FOUND",
          `This thread has ${number ? `no turn ${number}` : "no turn left"} to undo.`,
        );
      if (chosen.undone) throw new Refusal("CONFLICT", `"${chosen.label}" is undone already.`);
      const happened = await this.read(checkout, store.require(threadId, chosen.number));
      const { checkpoint, unclaimed } = happened;
      if (policy === "refuse" && unclaimed.length > 0) {
        throw new Refusal(
          "CONFLICT",
          `These changes may be the base's, yours or another thread's: ${named(unclaimed)}. Nothing was undone. Choose what happens to them with --unclaimed keep or --unclaimed undo.`,
        );
      }
      const kept = new Set(policy === "keep" ? unclaimed : []);
      await this.reverse(checkout, happened, kept, "undo", (undo) => store.setUndoneBy(checkpoint, undo));
      return checkpoint.number;
    });
  }

  /** Takes back an undo: with no number, the latest. */
  redo(threadId: string, number: number | undefined): Promise<void> {
    const { store } = this.checkpoints;
    return this.atRest(threadId, async (checkout) => {
      const all = store.list(threadId);
      const targetOf = (undo: EndedCheckpoint): EndedCheckpoint | undefined =>
        all.find((entry) => entry.undoneBy === undo.number && entry.number === (number ?? entry.number));
      const undone = all.find(targetOf);
      const target = undone && targetOf(undone);
      if (!undone || !target) throw new Refusal("NOT_FOUND", "There is no undo to take back.");
      await this.reverse(checkout, await this.read(checkout, undone), new Set(), "redo");
      store.setUndoneBy(target, null);
    });
  }

  /** When the latest undo that still holds was made, or else 0. */
  lastUndoneAt(threadId: string): number {
    const all = this.checkpoints.store.list(threadId);
    return all.find(({ number }) => all.some(({ undoneBy }) => undoneBy === number))?.at ?? 0;
  }

  private atRest<Result>(threadId: string, work: (checkout: Checkout) => Promise<Result>): Promise<Result> {
    return this.checkouts.exclusively(threadId, async () => {
      await this.checkpoints.settled(threadId);
      const result = await work(await this.checkouts.requireAtRest(threadId));
      this.checkouts.changes.notify(threadId);
      await this.standings.count(threadId);
      return result;
    });
  }

  private async read(checkout: Checkout, checkpoint: EndedCheckpoint): Promise<Happened> {
    const snapshots = await this.checkpoints.snapshotsOf(checkpoint);
    const items = {
      before: await listItems(checkout, snapshots.before),
      after: await listItems(checkout, snapshots.after),
    };
    const paths = (checkpoint.kind === "turn" ? changedByTurn : changedPaths)(items.before, items.after);
    return {
      checkpoint,
      snapshots,
      items,
      paths,
      unclaimed: await this.claims.unclaimed(checkout, checkpoint, paths, items),
    };
  }

  /** `record` stores that it was done, as a part of doing it. */
  private async reverse(
    checkout: Checkout,
    { checkpoint, snapshots, items, paths }: Happened,
    kept: Set<RawPath>,
    kind: "undo" | "redo",
    record?: (number: number) => void,
  ): Promise<void> {
    const { threadId, label } = checkpoint;
    const chosen = paths.filter((path) => !kept.has(path));
    const [before, after] = [snapshots.before.extras?.git, snapshots.after.extras?.git];
    let spared: RawPath[] = [];
    await this.checkpoints.around(checkout, { threadId, kind, label }, async (step) => {
      const moments = { ...items, now: await listItems(checkout, step.before) };
      const plan = await planReversal(checkout, moments, chosen, kept.size > 0 ? "above-paths" : "all");
      spared = plan.spared;
      if (plan.conflicts.length > 0) {
        const text = `Later edits clash with this ${kind} in ${named(plan.conflicts)}. Nothing was changed.`;
        throw new Refusal("CONFLICT", `${text} Undo or discard those edits first.`);
      }
      const changesFiles = Object.values(plan.edits).some((edits: unknown[]) => edits.length > 0);
      // A redo that finds nothing left to do was cut off by a crash at its very end.
      if (
        kind === "undo" &&
        !changesFiles &&
        (checkpoint.kind === "turn" || isDeepStrictEqual(before, after))
      ) {
        const why =
          spared.length > 0
            ? `These were too large to save, or have changed since: ${named(spared)}.`
            : "No file would change.";
        throw new Refusal("CONFLICT", `There is nothing to undo. ${why}`);
      }
      await step.apply(plan.edits, async () => {
        const only = kept.size > 0 ? new Set(chosen) : undefined;
        const now = step.before.extras.git;
        if (before && after)
          await reverseGitState(checkout, {
            before,
            after,
            now,
            only,
            mayMoveHead: checkpoint.kind !== "turn",
          });
        record?.(step.number);
      });
    });
    const what =
      checkpoint.kind === "turn"
        ? `undid your changes from the turn "${label}"`
        : `took back an earlier step ("${label}")`;
    this.conversations.tellLater(
      threadId,
      `The user ${what}. That changed these files, so read them again before you rely on them: ${named(chosen)}.`,
    );
    const left =
      spared.length > 0
        ? ` Left alone, as too large to have been saved, or ignored and changed since: ${named(spared)}.`
        : "";
    const submodules = await editedSubmodules(checkout);
    const inSubmodules =
      submodules.length > 0 ? ` Changes inside a submodule stay as they are: ${submodules.join(", ")}.` : "";
    this.transcripts.notice(threadId, {
      level: "info",
      text: `${kind === "undo" ? "Undid" : "Redid"} "${label}".${left}${inSubmodules}`,
    });
  }
}

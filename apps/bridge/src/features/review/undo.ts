import { isDeepStrictEqual } from "node:util";
import { Refusal } from "@trestle/protocol/refusal";
import { isUndoable, type Unclaimed, type UndoPreview } from "@trestle/protocol/review";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { EndedCheckpoint } from "../../records/checkpoints.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import { type Checkouts, leadOf, type ThreadCheckout } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { type Items, listItems, type Snapshot } from "../../workspace/checkpoints/items.ts";
import {
  changedByTurn,
  changedPaths,
  planReversal,
  type Reversal,
} from "../../workspace/checkpoints/reversal.ts";
import type { FullSnapshot } from "../../workspace/checkpoints/vaults.ts";
import { reverseGitState, type StateReversal } from "../../workspace/git/git-state.ts";
import { named, type RawPath, rawPath, shownPath } from "../../workspace/git/raw-paths.ts";
import { editedSubmodules } from "../../workspace/git/submodules.ts";
import { sample } from "../../workspace/worktrees/work-at-risk.ts";
import type { Standings } from "../threads/standings.ts";
import type { Claims } from "./claims.ts";

/** What happened in one checkout between a checkpoint's two snapshots. */
interface Happened {
  checkout: ThreadCheckout;
  snapshots: Record<"before" | "after", Snapshot>;
  items: Record<"before" | "after", Items>;
  paths: RawPath[];
  unclaimed: RawPath[];
}

interface Plan extends Reversal {
  checkout: ThreadCheckout;
  chosen: RawPath[];
  /** None for a checkpoint of 0.1.0. */
  states: Omit<StateReversal, "mayMoveHead"> | undefined;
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
    await this.checkouts.requireAll(threadId);
    const all = await this.read(this.checkpoints.store.require(threadId, number));
    return {
      files: sample(among(all, "paths").map(shownPath)),
      unclaimed: sample(among(all, "unclaimed").map(shownPath)),
    };
  }

  /** With no number, it takes the latest turn or discard that changed something and is not undone. */
  undo(threadId: string, number: number | undefined, policy: Unclaimed): Promise<number> {
    const { store } = this.checkpoints;
    return this.atRest(threadId, async () => {
      const chosen = this.checkpoints
        .list(threadId)
        .find((entry) => (number ? entry.number === number : isUndoable(entry)));
      if (!chosen)
        throw new Refusal(
          "NOT_FOUND",
          `This thread has ${number ? `no turn ${number}` : "no turn left"} to undo.`,
        );
      if (chosen.undone) throw new Refusal("CONFLICT", `"${chosen.label}" is undone already.`);
      const checkpoint = store.require(threadId, chosen.number);
      const happened = await this.read(checkpoint);
      const unclaimed = among(happened, "unclaimed");
      if (policy === "refuse" && unclaimed.length > 0) {
        throw new Refusal(
          "CONFLICT",
          `These changes may be the base's, yours or another thread's: ${named(unclaimed)}. Nothing was undone. Choose what happens to them with --unclaimed keep or --unclaimed undo.`,
        );
      }
      const record = (undo: number): void => store.setUndoneBy(checkpoint, undo);
      await this.reverse(checkpoint, happened, "undo", { keepsUnclaimed: policy === "keep", record });
      return checkpoint.number;
    });
  }

  /** Takes back an undo: with no number, the latest. */
  redo(threadId: string, number: number | undefined): Promise<void> {
    const { store } = this.checkpoints;
    return this.atRest(threadId, async () => {
      const all = store.list(threadId);
      const targetOf = (undo: EndedCheckpoint): EndedCheckpoint | undefined =>
        all.find((entry) => entry.undoneBy === undo.number && entry.number === (number ?? entry.number));
      const undone = all.find(targetOf);
      const target = undone && targetOf(undone);
      if (!undone || !target) throw new Refusal("NOT_FOUND", "There is no undo to take back.");
      await this.reverse(undone, await this.read(undone), "redo");
      store.setUndoneBy(target, null);
    });
  }

  /** When the latest undo that still holds was made, or else 0. */
  lastUndoneAt(threadId: string): number {
    const all = this.checkpoints.store.list(threadId);
    return all.find(({ number }) => all.some(({ undoneBy }) => undoneBy === number))?.at ?? 0;
  }

  private atRest<Result>(threadId: string, work: () => Promise<Result>): Promise<Result> {
    return this.checkouts.exclusively(threadId, async () => {
      await this.checkpoints.settled(threadId);
      this.checkouts.refuseAtWork(threadId);
      await this.checkouts.requireAll(threadId);
      const result = await work();
      this.checkouts.changes.notify(threadId);
      await this.standings.count(threadId);
      return result;
    });
  }

  private async read(checkpoint: EndedCheckpoint): Promise<Happened[]> {
    const all: Happened[] = [];
    for (const checkout of await this.checkouts.requireAll(checkpoint.threadId)) {
      const snapshots = await this.checkpoints.snapshotsOf(checkout, checkpoint);
      const items = await this.checkpoints.itemsOf(checkout, checkpoint, snapshots);
      const paths = (checkpoint.kind === "turn" ? changedByTurn : changedPaths)(items.before, items.after);
      all.push({
        checkout,
        snapshots,
        items,
        paths,
        unclaimed: await this.claims.unclaimed(checkout, checkpoint, paths, items),
      });
    }
    return all;
  }

  /** `record` stores that it was done, as a part of doing it. */
  private async reverse(
    checkpoint: EndedCheckpoint,
    all: Happened[],
    kind: "undo" | "redo",
    { keepsUnclaimed, record }: { keepsUnclaimed?: boolean; record?(number: number): void } = {},
  ): Promise<void> {
    const { threadId, label } = checkpoint;
    const plans: Plan[] = [];
    await this.checkpoints.aroundAll({ threadId, kind, label }, async (step) => {
      for (const { checkout, before: now } of step.parts) {
        const happened = all[checkout.position];
        if (happened) plans.push(await planFor(happened, now, keepsUnclaimed ? happened.unclaimed : []));
      }
      const conflicts = among(plans, "conflicts");
      if (conflicts.length > 0) {
        const text = `Later edits clash with this ${kind} in ${named(conflicts)}. Nothing was changed.`;
        throw new Refusal("CONFLICT", `${text} Undo or discard those edits first.`);
      }
      const changesNothing = ({ edits, states }: Plan): boolean =>
        Object.values(edits).every((list: unknown[]) => list.length === 0) &&
        (checkpoint.kind === "turn" || isDeepStrictEqual(states?.before, states?.after));
      // A redo that finds nothing left to do was cut off by a crash at its very end.
      if (kind === "undo" && plans.every(changesNothing)) {
        const spared = among(plans, "spared");
        const why =
          spared.length > 0
            ? `These were too large to save, or have changed since: ${named(spared)}.`
            : "No file would change.";
        throw new Refusal("CONFLICT", `There is nothing to undo. ${why}`);
      }
      await step.apply(
        plans.map(({ checkout, edits }) => [checkout, edits]),
        async () => {
          for (const { checkout, states } of plans)
            if (states)
              await reverseGitState(checkout, { ...states, mayMoveHead: checkpoint.kind !== "turn" });
          record?.(step.number);
        },
      );
    });
    const what =
      checkpoint.kind === "turn"
        ? `undid your changes from the turn "${label}"`
        : `took back an earlier step ("${label}")`;
    this.conversations.tellLater(
      threadId,
      `The user ${what}. That changed these files, so read them again before you rely on them: ${named(among(plans, "chosen"))}.`,
    );
    const spared = among(plans, "spared");
    const left =
      spared.length > 0
        ? ` Left alone, as too large to have been saved, or ignored and changed since: ${named(spared)}.`
        : "";
    const edited = plans.map(async ({ checkout }) =>
      (await editedSubmodules(checkout)).map((path) => leadOf(checkout) + path),
    );
    const submodules = (await Promise.all(edited)).flat();
    const inSubmodules =
      submodules.length > 0 ? ` Changes inside a submodule stay as they are: ${submodules.join(", ")}.` : "";
    this.transcripts.notice(threadId, {
      level: "info",
      text: `${kind === "undo" ? "Undid" : "Redid"} "${label}".${left}${inSubmodules}`,
    });
  }
}

async function planFor(
  { checkout, snapshots, items, paths }: Happened,
  now: FullSnapshot,
  keptPaths: RawPath[],
): Promise<Plan> {
  const kept = new Set(keptPaths);
  const chosen = paths.filter((path) => !kept.has(path));
  const moments = { ...items, now: await listItems(checkout, now) };
  const reversal = await planReversal(checkout, moments, chosen, kept.size > 0 ? "above-paths" : "all");
  const [before, after] = [snapshots.before.extras?.git, snapshots.after.extras?.git];
  const only = kept.size > 0 ? new Set(chosen) : undefined;
  return {
    ...reversal,
    checkout,
    chosen,
    states: before && after && { before, after, now: now.extras.git, only },
  };
}

/** One list of paths from every checkout, as paths from the thread's folder. */
const among = <Field extends string>(
  all: ({ checkout: ThreadCheckout } & Record<Field, RawPath[]>)[],
  field: Field,
): RawPath[] => all.flatMap((each) => each[field].map((path) => rawPath(leadOf(each.checkout)) + path));

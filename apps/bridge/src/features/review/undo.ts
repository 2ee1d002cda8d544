import { relative, resolve } from "node:path";
import { LIMITS, MiB } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import type { Unclaimed, UndoPreview } from "@trestle/protocol/review";
import type { EndedCheckpoint, StoredCheckpoint } from "../../records/checkpoints.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TurnStore } from "../../records/turns.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { type Checkout, type Edits, oversized, statRaw } from "../../workspace/git/file-index.ts";
import { planReversal } from "../../workspace/git/revert.ts";
import {
  compareTrees,
  type RawPath,
  rawPath,
  SUBMODULE_MODE,
  shownPath,
  type TreeChange,
} from "../../workspace/git/trees.ts";
import { sample } from "../../workspace/git/work-at-risk.ts";

const NAMED_FILES = 10;

function named(paths: RawPath[]): string {
  const more = paths.length - NAMED_FILES;
  return paths.slice(0, NAMED_FILES).map(shownPath).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** Takes back changes to a thread's files, each time with a checkpoint that takes that back. */
export class TurnUndo {
  constructor(
    private readonly checkouts: Checkouts,
    private readonly checkpoints: Checkpoints,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
    private readonly turns: TurnStore,
  ) {}

  async preview(threadId: string, number: number): Promise<UndoPreview> {
    const checkout = await this.checkouts.require(threadId);
    const target = this.checkpoints.store.require(threadId, number);
    const changes = await changesIn(checkout, target);
    return {
      files: sample(changes.map(({ path }) => shownPath(path))),
      unclaimed: sample(this.unclaimedIn(target, changes).map(shownPath)),
    };
  }

  /** With no number, it takes the latest turn or discard that changed something and is not undone. */
  async undo(threadId: string, number: number | undefined, policy: Unclaimed): Promise<number> {
    const checkout = await this.checkouts.requireAtRest(threadId);
    const { store } = this.checkpoints;
    await this.checkpoints.settled(threadId);
    const chosen = this.checkpoints
      .list(threadId)
      .find((entry) => (number ? entry.number === number : entry.fileCount > 0 && !entry.undone));
    if (!chosen)
      throw new Refusal(
        "NOT_FOUND",
        `This thread has ${number ? `no turn ${number}` : "no turn left"} to undo.`,
      );
    if (chosen.undone) throw new Refusal("CONFLICT", `"${chosen.label}" is undone already.`);
    const target = store.require(threadId, chosen.number);
    const changes = await changesIn(checkout, target);
    const unclaimed = new Set(policy === "undo" ? [] : this.unclaimedIn(target, changes));
    if (policy === "refuse" && unclaimed.size > 0) {
      throw new Refusal(
        "CONFLICT",
        `This thread shares its folder, so these changes may be yours or another thread's: ${named([...unclaimed])}. Nothing was undone. Choose what happens to them with --unclaimed keep or --unclaimed undo.`,
      );
    }
    const own = changes.filter(({ path }) => !unclaimed.has(path));
    store.setUndoneBy(target, await this.reverse(checkout, target, own, "undo"));
    this.checkouts.changes.notify(threadId);
    return target.number;
  }

  /** Takes back an undo: with no number, the latest. */
  async redo(threadId: string, number: number | undefined): Promise<void> {
    const checkout = await this.checkouts.requireAtRest(threadId);
    const { store } = this.checkpoints;
    const all = store.list(threadId);
    const targetOf = (undo: EndedCheckpoint): EndedCheckpoint | undefined =>
      all.find((entry) => entry.undoneBy === undo.number && entry.number === (number ?? entry.number));
    const undone = all.find(targetOf);
    const target = undone && targetOf(undone);
    if (!undone || !target) throw new Refusal("NOT_FOUND", "There is no undo to take back.");
    await this.reverse(checkout, undone, await changesIn(checkout, undone), "redo");
    store.setUndoneBy(target, null);
    this.checkouts.changes.notify(threadId);
  }

  /** Puts one file back as it is in the base. Resolves with the checkpoint that undoes this. */
  async discard(threadId: string, path: string): Promise<number> {
    const checkout = await this.checkouts.requireAtRest(threadId);
    const base = await this.checkouts.baseTree(threadId, checkout);
    const about = { threadId, kind: "discard" as const, label: `Discard ${path}` };
    return this.checkpoints.around(checkout, about, async ({ converted }) => {
      const changes = await compareTrees(checkout.root, base, await converted.read(), "find-renames");
      const change = changes.find((candidate) => shownPath(candidate.path) === path);
      if (!change) throw new Refusal("NOT_FOUND", `${path} is not among this thread's changes.`);
      if (change.before?.mode === SUBMODULE_MODE || change.after?.mode === SUBMODULE_MODE)
        throw new Refusal("CONFLICT", `${path} is a submodule. Reset it with git, in a terminal.`);
      if ((await oversized(checkout.folder, [change.path])).size > 0) {
        const limit = LIMITS.checkpointFileBytes / MiB;
        throw new Refusal(
          "CONFLICT",
          `${path} is over ${limit} MB, too large to save first, so it was left alone.`,
        );
      }
      const edits: Edits = new Map([
        [change.path, null],
        [change.oldPath, change.before],
      ]);
      const returning = change.before && (change.oldPath !== change.path || !change.after);
      const occupied = await converted.occupied(returning ? [change.oldPath] : []);
      const blocked = occupied.length > 0 ? occupied : await converted.write(edits);
      if (blocked.length > 0)
        throw new Refusal(
          "CONFLICT",
          `${path} cannot come back while this is in its place: ${named(blocked)}.`,
        );
    });
  }

  private async reverse(
    checkout: Checkout,
    { threadId, label, after, at }: EndedCheckpoint,
    changes: TreeChange[],
    kind: "undo" | "redo",
  ): Promise<number> {
    const { checkpoints, transcripts } = this;
    const kept: RawPath[] = [];
    const refuse = (paths: RawPath[]): never => {
      const text = `Later edits clash with this ${kind} in ${named(paths)}. Nothing was changed.`;
      throw new Refusal("CONFLICT", `${text} Undo or discard those edits first.`);
    };
    const number = await checkpoints.around(
      checkout,
      { threadId, kind, label },
      async ({ exact }, current) => {
        const { edits, conflicts, tooLarge } = await planReversal(checkout, changes, after, current);
        if (conflicts.length > 0) refuse(conflicts);
        // A change of .gitignore makes files seem to come and go. Those were there all along, and they stay.
        const returning = changes.filter((change) => !change.after && edits.has(change.path));
        kept.push(...tooLarge, ...(await exact.occupied(returning.map(({ path }) => path))));
        for (const [path, entry] of edits) {
          if (!entry && ((await statRaw(checkout.folder, path))?.ctimeMs ?? at) < at) kept.push(path);
        }
        for (const path of kept) edits.delete(path);
        if (edits.size === 0) {
          const why =
            kept.length > 0 ? `These are ignored or too large: ${named(kept)}.` : "No file would change.";
          throw new Refusal("CONFLICT", `There is nothing to ${kind}. ${why}`);
        }
        const displaced = await exact.write(edits);
        if (displaced.length > 0) refuse(displaced);
      },
    );
    const left = kept.length > 0 ? ` Left alone, as ignored or too large: ${named(kept)}.` : "";
    transcripts.notice(threadId, {
      level: "info",
      text: `${kind === "undo" ? "Undid" : "Redid"} "${label}".${left}`,
    });
    return number;
  }

  /** In its own worktree, all that changed during a turn is the agent's. In a shared folder, only what it alone reported. */
  private unclaimedIn(turn: EndedCheckpoint, changes: TreeChange[]): RawPath[] {
    const { worktree, cwd } = this.threads.require(turn.threadId);
    if (worktree || turn.kind !== "turn") return [];
    const own = new Set(this.reportedEdits(turn, cwd));
    for (const other of this.checkpoints.store.alongside(turn, cwd))
      for (const path of this.reportedEdits(other, cwd)) own.delete(path);
    return changes.map(({ path }) => path).filter((path) => !own.has(path));
  }

  private reportedEdits(turn: StoredCheckpoint, cwd: string): RawPath[] {
    const { transcripts, turns } = this;
    const first = turns.find(turn)?.firstItem;
    if (first === undefined) return [];
    return transcripts.items(turn.threadId, first).flatMap(({ at, body }) => {
      if (body.type !== "tool" || at > (turn.endedAt ?? at) || body.approval?.state === "rejected") return [];
      const { kind, diffs, paths } = body.call;
      const edited = [
        ...diffs.map(({ path }) => path),
        ...(["edit", "delete", "move"].includes(kind) ? paths : []),
      ];
      return edited.map((path) => rawPath(relative(cwd, resolve(cwd, path))));
    });
  }
}

function changesIn({ root }: Checkout, { before, after }: EndedCheckpoint): Promise<TreeChange[]> {
  return compareTrees(root, before, after, "no-renames");
}

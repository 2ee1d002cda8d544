import { messageOf } from "@trestle/protocol/refusal";
import type { Checkpoint, DiffTotals } from "@trestle/protocol/review";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import { writeWhenRoom } from "../../platform/full-disk.ts";
import type { Logger } from "../../platform/log.ts";
import type { Beginning, CheckpointStore, StoredCheckpoint } from "../../records/checkpoints.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TurnKey, TurnStore } from "../../records/turns.ts";
import type { Checkouts, Indexes } from "../checkouts.ts";
import type { Checkout } from "../git/file-index.ts";
import { git } from "../git/git.ts";
import { commitPrivately } from "../git/snapshot.ts";
import { compareTrees, type TreeChange } from "../git/trees.ts";

const LABEL_CHARACTERS = 80;

export const CHECKPOINT_REFS = "refs/trestle/checkpoints";
const refOf = ({ threadId, number }: TurnKey): string => `${CHECKPOINT_REFS}/${threadId}/${number}`;

export function totalsOf(changes: TreeChange[]): DiffTotals {
  const sum = (field: "additions" | "deletions"): number =>
    changes.reduce((total, { lines }) => total + (lines?.[field] ?? 0), 0);
  return { fileCount: changes.length, additions: sum("additions"), deletions: sum("deletions") };
}

/** Keeps a thread's files as they were before and after each turn. A checkpoint's ref is the after, and its parent the before. */
export class Checkpoints {
  private readonly perThread = new KeyedQueue();
  private readonly warned = new Set<string>();

  constructor(
    readonly store: CheckpointStore,
    private readonly checkouts: Checkouts,
    private readonly transcripts: Transcripts,
    private readonly turns: TurnStore,
    private readonly log: Logger,
  ) {}

  /** Newest first. */
  list(threadId: string): Checkpoint[] {
    return this.store
      .list(threadId)
      .flatMap(({ number, kind, label, at, undoneBy, fileCount, additions, deletions }) =>
        kind === "turn" || kind === "discard"
          ? { number, kind, label, at, undone: undoneBy !== null, fileCount, additions, deletions }
          : [],
      );
  }

  /** Does nothing within a turn. It never rejects: a turn goes ahead without its checkpoint. */
  beginTurn({ threadId, number }: TurnKey, label: string): Promise<void> {
    return this.quietly(threadId, async () => {
      if (this.store.open({ threadId, number })) return;
      // A missing folder is the turn's to report.
      const checkout = await this.checkouts.find(threadId).catch(() => null);
      if (!checkout) return;
      await this.checkouts.withIndexes(checkout, (indexes) =>
        this.begin(checkout, indexes, { threadId, number, kind: "turn", label }),
      );
    });
  }

  endTurn({ threadId, number }: TurnKey): Promise<void> {
    return this.quietly(threadId, async () => {
      const open = this.store.open({ threadId, number });
      if (!open) return;
      try {
        const checkout = await this.checkouts.require(threadId);
        await this.checkouts.withIndexes(checkout, (indexes) => this.end(checkout, indexes, open));
      } catch (error) {
        this.whenRoom(() => this.store.remove(open));
        throw error;
      }
    });
  }

  /** For a turn that never reached its agent. The next one takes its number, and its ref with it. */
  dropTurn(turn: TurnKey): void {
    this.store.remove(turn);
    // Again, for one that is still being begun.
    void this.quietly(turn.threadId, async () => this.store.remove(turn));
  }

  /** Ends the checkpoints of the turns that the last bridge died in. */
  recover(): void {
    for (const checkpoint of this.store.abandoned()) void this.endTurn(checkpoint);
  }

  /** Resolves once every checkpoint that has been asked for so far is stored. */
  settled(threadId: string): Promise<void> {
    return this.perThread.run(threadId, async () => {});
  }

  /** Saves the files, lets `change` change them, and resolves with the checkpoint's number. */
  around(
    checkout: Checkout,
    about: Pick<StoredCheckpoint, "threadId" | "kind" | "label">,
    change: (indexes: Indexes, before: string) => Promise<void>,
  ): Promise<number> {
    return this.perThread.run(about.threadId, () =>
      this.checkouts.withIndexes(checkout, async (indexes) => {
        const number = this.store.nextOwnNumber(about.threadId);
        const begun = await this.begin(checkout, indexes, { ...about, number });
        try {
          await change(indexes, begun.before);
        } finally {
          await this.end(checkout, indexes, begun);
        }
        return number;
      }),
    );
  }

  drained(): Promise<void> {
    return this.perThread.drained();
  }

  private async begin(
    { root }: Checkout,
    { exact }: Indexes,
    about: Omit<Beginning, "at" | "before">,
  ): Promise<Beginning> {
    const at = Date.now();
    const begun = { ...about, at, before: await exact.read() };
    await git(root, ["update-ref", refOf(begun), await commitPrivately(root, begun.before, [], "Before")]);
    this.store.begin(begun);
    return begun;
  }

  private async end({ root }: Checkout, { exact }: Indexes, begun: Beginning): Promise<void> {
    const after = await exact.read();
    const prompt = this.promptOf(begun);
    if (after === begun.before && prompt === undefined) {
      this.store.remove(begun);
      await git(root, ["update-ref", "-d", refOf(begun)]);
      return;
    }
    const label = prompt === undefined ? begun.label : labelOf(prompt);
    await git(root, [
      "update-ref",
      refOf(begun),
      await commitPrivately(root, after, [refOf(begun)], "After"),
    ]);
    const totals = totalsOf(await compareTrees(root, begun.before, after, "find-renames"));
    this.store.end(begun, { ...totals, label, after, endedAt: Date.now() });
    this.checkouts.changes.notify(begun.threadId);
  }

  private promptOf(turn: TurnKey): string | undefined {
    const item = this.turns.find(turn)?.messageItem;
    const body = item ? this.transcripts.item(turn.threadId, item)?.body : undefined;
    return body?.type === "user" ? body.text : undefined;
  }

  private quietly(threadId: string, work: () => Promise<void>): Promise<void> {
    return this.perThread.run(threadId, work).catch((error: unknown) => {
      this.log.warn({ err: error, threadId }, "could not take a checkpoint");
      if (this.warned.has(threadId)) return;
      this.warned.add(threadId);
      const text = "No checkpoint could be taken, so this turn cannot be undone.";
      this.whenRoom(() =>
        this.transcripts.notice(threadId, { level: "warning", text, detail: messageOf(error) }),
      );
    });
  }

  /** A full disk may be why a checkpoint failed, and the turn must not wait to have that stored. */
  private whenRoom(write: () => void): void {
    writeWhenRoom(write, () => true).catch((err: unknown) =>
      this.log.error({ err }, "could not store a failure"),
    );
  }
}

function labelOf(text: string): string {
  const [line = ""] = text
    .trimStart()
    .slice(0, 4 * LABEL_CHARACTERS)
    .split(/\r?\n/);
  const characters = [...line];
  if (characters.length > LABEL_CHARACTERS) return `${characters.slice(0, LABEL_CHARACTERS).join("")}…`;
  return line || "Attachments";
}

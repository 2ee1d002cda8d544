import { messageOf } from "@trestle/protocol/refusal";
import type { Checkpoint } from "@trestle/protocol/review";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import { writeWhenRoom } from "../../platform/full-disk.ts";
import type { Logger } from "../../platform/log.ts";
import type {
  Beginning,
  CheckpointStore,
  EndedCheckpoint,
  StoredCheckpoint,
} from "../../records/checkpoints.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TurnKey, TurnStore } from "../../records/turns.ts";
import type { Checkouts, Indexes } from "../checkouts.ts";
import { commitPrivately } from "../git/exact-bytes.ts";
import { git } from "../git/git.ts";
import type { Checkout } from "../git/trees.ts";
import { EditJournal } from "./edit-journal.ts";
import { applyEdits, type Edits } from "./file-edits.ts";
import type { Snapshot } from "./items.ts";
import { shownChanges, totalsOf } from "./shown-changes.ts";
import type { FullSnapshot, Vaults } from "./vaults.ts";

const LABEL_CHARACTERS = 80;

export const CHECKPOINT_REFS = "refs/trestle/checkpoints";
const refOf = ({ threadId, number }: TurnKey): string => `${CHECKPOINT_REFS}/${threadId}/${number}`;

/** A step of Trestle's own that changes files, between its two snapshots. */
export interface OwnStep extends Indexes {
  number: number;
  before: FullSnapshot;
  /** Wholly or not at all, and with `finish` as a part of it. */
  apply(edits: Edits, finish?: () => Promise<void>): Promise<void>;
}

/** Keeps a thread's files as they were before and after each turn. A checkpoint's ref is the after, and its parent the before. */
export class Checkpoints {
  private readonly perThread = new KeyedQueue();
  private readonly warned = new Set<string>();

  constructor(
    readonly store: CheckpointStore,
    readonly vaults: Vaults,
    private readonly journals: string,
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

  async snapshotsOf(checkpoint: EndedCheckpoint): Promise<Record<"before" | "after", Snapshot>> {
    const { threadId, before, after, extrasBefore, extrasAfter } = checkpoint;
    return {
      before: await this.vaults.load(threadId, before, extrasBefore),
      after: await this.vaults.load(threadId, after, extrasAfter),
    };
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

  /** Takes back the edits that the last bridge died in, and ends the checkpoints that it left open. */
  recover(): void {
    for (const journal of EditJournal.unfinished(this.journals)) {
      try {
        journal.rollBack();
      } catch (error) {
        this.log.error({ err: error, staging: journal.staging }, "could not take back an unfinished edit");
        journal.forget();
      }
    }
    for (const checkpoint of this.store.abandoned()) void this.endTurn(checkpoint);
  }

  /** Resolves once every checkpoint that has been asked for so far is stored. */
  settled(threadId: string): Promise<void> {
    return this.betweenTurns(threadId, async () => {});
  }

  /** A turn that begins meanwhile waits for this, since it waits for its checkpoint. */
  betweenTurns<Result>(threadId: string, work: () => Promise<Result>): Promise<Result> {
    return this.perThread.run(threadId, work);
  }

  /** Saves the files, lets `change` change them, and resolves with the checkpoint's number. */
  around(
    checkout: Checkout,
    about: Pick<StoredCheckpoint, "threadId" | "kind" | "label">,
    change: (step: OwnStep) => Promise<void>,
  ): Promise<number> {
    return this.perThread.run(about.threadId, () =>
      this.checkouts.withIndexes(checkout, async (indexes) => {
        const number = this.store.nextOwnNumber(about.threadId);
        const { begun, before } = await this.begin(checkout, indexes, { ...about, number });
        const apply: OwnStep["apply"] = (edits, finish = async () => {}) =>
          applyEdits(checkout, edits, this.journals, finish);
        try {
          await change({ ...indexes, number, before, apply });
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
    checkout: Checkout,
    { exact }: Indexes,
    about: Pick<Beginning, "threadId" | "number" | "kind" | "label">,
  ): Promise<{ begun: Beginning; before: FullSnapshot }> {
    const { root } = checkout;
    const at = Date.now();
    const before = await this.vaults.capture(about.threadId, checkout, exact);
    const extrasBefore = await this.vaults.store(about.threadId, before.extras);
    const begun = { ...about, at, before: before.tree, extrasBefore };
    await git(root, ["update-ref", refOf(begun), await commitPrivately(root, before.tree, [], "Before")]);
    this.store.begin(begun);
    return { begun, before };
  }

  private async end(checkout: Checkout, { exact }: Indexes, begun: Beginning): Promise<void> {
    const { root } = checkout;
    const { threadId } = begun;
    const after = await this.vaults.capture(threadId, checkout, exact);
    const extrasAfter = await this.vaults.store(threadId, after.extras);
    const prompt = this.promptOf(begun);
    const isSame =
      after.tree === begun.before && (begun.kind === "turn" || extrasAfter === begun.extrasBefore);
    if (isSame && prompt === undefined) {
      this.store.remove(begun);
      await git(root, ["update-ref", "-d", refOf(begun)]);
      return;
    }
    const label = prompt === undefined ? begun.label : labelOf(prompt);
    await git(root, [
      "update-ref",
      refOf(begun),
      await commitPrivately(root, after.tree, [refOf(begun)], "After"),
    ]);
    const before = await this.vaults.load(threadId, begun.before, begun.extrasBefore);
    const totals = totalsOf(await shownChanges(checkout, { before, after }));
    this.store.end(begun, { ...totals, label, after: after.tree, extrasAfter, endedAt: Date.now() });
    this.checkouts.changes.notify(threadId);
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

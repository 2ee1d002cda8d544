import { messageOf } from "@trestle/protocol/refusal";
import type { Checkpoint, DiffTotals } from "@trestle/protocol/review";
import type { Thread } from "@trestle/protocol/thread";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { EventStream } from "../events/stream.ts";
import type { Checkout } from "../git/file-index.ts";
import { git } from "../git/git.ts";
import { commitPrivately } from "../git/snapshot.ts";
import { compareTrees, type TreeChange } from "../git/trees.ts";
import type { Logger } from "../home/log.ts";
import type { Threads } from "../threads/service.ts";
import type { Transcripts } from "../transcript/service.ts";
import type { Checkouts, Indexes } from "./checkouts.ts";
import type { Beginning, CheckpointStore, StoredCheckpoint } from "./checkpoint-store.ts";

interface Dependencies {
  checkouts: Checkouts;
  events: EventStream;
  log: Logger;
  threads: Threads;
  transcripts: Transcripts;
}

interface Prompted {
  item: number | null;
  text: string;
}

const LABEL_CHARACTERS = 80;

const UNPROMPTED: Record<Thread["kind"], string> = {
  acp: "An interrupted turn",
  terminal: "Work in the terminal",
  plugin: "The agent's work",
};

export const CHECKPOINT_REFS = "refs/trestle/checkpoints";
const refOf = ({ threadId, number }: Beginning): string => `${CHECKPOINT_REFS}/${threadId}/${number}`;

const isAtWork = (thread: Thread | null): boolean =>
  thread !== null && thread.activity !== "idle" && thread.attention !== "error";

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
    private readonly use: Dependencies,
  ) {
    // These cover the turns that no prompt began, and those that failed or were cut short by a crash.
    use.events.listen(async (change) => {
      if (change.type !== "thread") return;
      const { thread, previous } = change;
      if (isAtWork(thread) !== isAtWork(previous))
        await (isAtWork(thread) ? this.beginTurn(thread.id) : this.endTurn(thread.id));
      if (thread.worktree && thread.status === "destroyed")
        await use.checkouts.forget(use.threads.internals(thread.id).worktreeRoot ?? "");
    });
  }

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
  beginTurn(threadId: string): Promise<void> {
    return this.quietly(threadId, async () => {
      if (this.store.open(threadId)) return;
      // A missing folder is the turn's to report.
      const checkout = await this.use.checkouts.find(threadId).catch(() => null);
      if (!checkout) return;
      // Until its prompt's text takes over.
      const label = UNPROMPTED[this.use.threads.require(threadId).kind];
      await this.use.checkouts.withIndexes(checkout, (indexes) =>
        this.begin(checkout, indexes, { threadId, kind: "turn", label }),
      );
    });
  }

  endTurn(threadId: string, prompted?: Prompted): Promise<void> {
    return this.quietly(threadId, async () => {
      const open = this.store.open(threadId);
      if (!open) return;
      try {
        const checkout = await this.use.checkouts.require(threadId);
        await this.use.checkouts.withIndexes(checkout, (indexes) =>
          this.end(checkout, indexes, open, prompted),
        );
      } catch (error) {
        this.store.remove(open);
        throw error;
      }
    });
  }

  /** Saves the files, lets `change` change them, and resolves with the checkpoint's number. */
  async around(
    checkout: Checkout,
    about: Pick<StoredCheckpoint, "threadId" | "kind" | "label">,
    change: (indexes: Indexes, before: string) => Promise<void>,
  ): Promise<number> {
    await this.endTurn(about.threadId);
    return this.perThread.run(about.threadId, () =>
      this.use.checkouts.withIndexes(checkout, async (indexes) => {
        const begun = await this.begin(checkout, indexes, about);
        try {
          await change(indexes, begun.before);
        } finally {
          await this.end(checkout, indexes, begun);
        }
        return begun.number;
      }),
    );
  }

  drained(): Promise<void> {
    return this.perThread.drained();
  }

  private async begin(
    { root }: Checkout,
    { exact }: Indexes,
    about: Pick<Beginning, "threadId" | "kind" | "label">,
  ): Promise<Beginning> {
    const at = Date.now();
    const begun = { ...about, at, number: this.store.nextNumber(about.threadId), before: await exact.read() };
    await git(root, ["update-ref", refOf(begun), await commitPrivately(root, begun.before, [], "Before")]);
    this.store.begin(begun);
    return begun;
  }

  private async end(
    { root }: Checkout,
    { exact }: Indexes,
    begun: Beginning,
    prompted?: Prompted,
  ): Promise<void> {
    const after = await exact.read();
    if (after === begun.before && !prompted) {
      this.store.remove(begun);
      await git(root, ["update-ref", "-d", refOf(begun)]);
      return;
    }
    const label = prompted ? labelOf(prompted.text) : begun.label;
    await git(root, [
      "update-ref",
      refOf(begun),
      await commitPrivately(root, after, [refOf(begun)], "After"),
    ]);
    const totals = totalsOf(await compareTrees(root, begun.before, after, "find-renames"));
    this.store.end(begun, { ...totals, label, after, item: prompted?.item ?? null, endedAt: Date.now() });
    this.use.checkouts.changes.notify(begun.threadId);
  }

  private quietly(threadId: string, work: () => Promise<void>): Promise<void> {
    return this.perThread.run(threadId, work).catch((error: unknown) => {
      this.use.log.warn({ err: error, threadId }, "could not take a checkpoint");
      if (this.warned.has(threadId)) return;
      this.warned.add(threadId);
      const text = "No checkpoint could be taken, so this turn cannot be undone.";
      this.use.transcripts.notice(threadId, { level: "warning", text, detail: messageOf(error) });
    });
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

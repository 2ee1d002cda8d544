import { Changes } from "@trestle/system/changes";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Logger } from "../../platform/log.ts";
import type { EventStream } from "../../records/events.ts";
import type { CheckoutKey } from "../../records/threads/checkouts.ts";
import type { Look, ThreadInternals } from "../../records/threads/store.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkouts, ThreadCheckout } from "../../workspace/checkouts.ts";
import type { Vaults } from "../../workspace/checkpoints/vaults.ts";
import { gitOrNull } from "../../workspace/git/git.ts";
import { type Checkout, compareTrees, type TreeChange } from "../../workspace/git/trees.ts";

type Stored = ThreadInternals["looks"];

/** The owner's time with a thread's changes on screen, in however many windows. */
interface Visit {
  windows: number;
  /** By repository. */
  shown: Map<string, Look>;
}

/**
 * Remembers the files as the owner last saw them. A look ends when they leave the changes, start a turn or say so.
 * Coming back to the same files keeps the comparison, so that a glance elsewhere does not empty it.
 */
export class Looks {
  private readonly visits = new Map<string, Visit>();
  private readonly writes = new KeyedQueue();

  constructor(
    private readonly checkouts: Checkouts,
    private readonly events: EventStream,
    private readonly log: Logger,
    private readonly threads: Threads,
    private readonly vaults: Vaults,
  ) {}

  /** Lasts as long as a window shows the thread's changes. */
  async *visit(threadId: string, signal: AbortSignal | undefined): AsyncGenerator<null> {
    this.threads.require(threadId);
    const visit = this.visits.get(threadId) ?? { windows: 0, shown: new Map() };
    this.visits.set(threadId, visit);
    visit.windows++;
    const stopListening = this.events.listen((event) => {
      const begins = event.type === "thread" && event.thread.turn && !event.previous?.turn;
      if (begins && event.thread.id === threadId && event.thread.turn?.cause === "message")
        void this.markSeen(threadId);
    });
    try {
      for await (const _ of new Changes().follow(signal)) yield null;
    } finally {
      stopListening();
      if (--visit.windows === 0) {
        this.visits.delete(threadId);
        void this.store(threadId, visit, "as-before");
      }
    }
  }

  see(key: CheckoutKey, look: Look): void {
    const visit = this.visits.get(key.threadId);
    if (!visit) return;
    if (!visit.shown.has(key.repository))
      void this.write(key, async (looks) =>
        looks && looks.latest.tree !== look.tree ? { ...looks, since: looks.latest } : undefined,
      );
    visit.shown.set(key.repository, look);
  }

  /** What is on screen is the new point of comparison. */
  markSeen(threadId: string): Promise<void> {
    return this.store(threadId, this.visits.get(threadId), "from-now");
  }

  /** Null before the first look, or if git has since dropped those files with a rewritten commit. */
  async since(checkout: ThreadCheckout): Promise<Look | null> {
    const { threadId, root, env } = checkout;
    const look = await this.writes.run(threadId, async () => this.threads.checkout(checkout).looks?.since);
    return look && (await gitOrNull(root, ["cat-file", "-e", look.tree], { env })) !== null ? look : null;
  }

  private async store(
    threadId: string,
    visit: Visit | undefined,
    compares: "from-now" | "as-before",
  ): Promise<void> {
    const writes = [...(visit?.shown ?? [])].map(([repository, latest]) =>
      this.write({ threadId, repository }, async (looks) => {
        if (looks?.latest.tree !== latest.tree)
          await this.vaults.keepTree(
            threadId,
            await this.checkouts.require(threadId, repository),
            latest.tree,
          );
        return { since: looks && compares === "as-before" ? looks.since : latest, latest };
      }),
    );
    await Promise.all(writes);
  }

  /** It never rejects: without it, the next comparison only reaches further back. */
  private write(key: CheckoutKey, change: (looks: Stored) => Promise<Stored | undefined>): Promise<void> {
    return this.writes
      .run(key.threadId, async () => {
        const looks = await change(this.threads.checkout(key).looks);
        if (!looks) return;
        this.threads.updateCheckout(key, { looks });
        this.checkouts.changes.notify(key.threadId);
      })
      .catch((err: unknown) => this.log.warn({ err }, "could not store a look"));
  }
}

/** Of the changes between two looks, those that the thread did not merely take in with its base's newer work. */
export async function withoutBase<Change extends TreeChange>(
  checkout: Checkout,
  [then, now]: [Look, Look],
  changes: Change[],
): Promise<Change[]> {
  if (then.base === now.base) return changes;
  const own = [
    ...(await compareTrees(checkout, then.base, then.tree, "no-renames")),
    ...(await compareTrees(checkout, now.base, now.tree, "no-renames")),
  ];
  const paths = new Set(own.map(({ path }) => path));
  return changes.filter(({ path, oldPath }) => paths.has(path) || paths.has(oldPath));
}

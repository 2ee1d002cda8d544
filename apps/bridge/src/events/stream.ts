import { randomUUID } from "node:crypto";
import type { Change, Published } from "@trestle/protocol/events";
import type { Logger } from "../home/log.ts";
import type { Database } from "../storage/database.ts";

export type { MoveCause, Origin, Published, TaskEvent } from "@trestle/protocol/events";

/** Every committed change to a task or a thread. All listeners hear the same ones in the same order. */
export class EventStream {
  private readonly listeners = new Set<(change: Published) => unknown>();

  constructor(
    private readonly database: Database,
    private readonly log: Pick<Logger, "error">,
  ) {}

  /** Inside a transaction this waits for the commit, and a rollback drops it. */
  publish(change: Change): void {
    const published = { ...change, id: randomUUID(), at: Date.now() };
    this.database.afterCommit(() => {
      for (const listener of this.listeners) void this.tell(listener, published);
    });
  }

  /** A listener is called at once and never awaited. Its failure is logged, and reaches nobody else. */
  listen(listener: (change: Published) => unknown): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private async tell(listener: (change: Published) => unknown, change: Published): Promise<void> {
    try {
      await listener(change);
    } catch (error) {
      this.log.error({ err: error, change: change.type }, "an event listener failed");
    }
  }
}

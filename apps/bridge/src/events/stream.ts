import { randomUUID } from "node:crypto";
import type { Task, TaskStatus } from "@trestle/protocol/task";
import type { Thread } from "@trestle/protocol/thread";
import type { Logger } from "../home/log.ts";
import type { Database } from "../storage/database.ts";

/** Who changed a task. `thread` is one of the automatic moves that follow a thread's progress. */
export type Origin = "ui" | "cli" | "agent" | "thread" | "plugin";

export type MoveCause = "direct" | "automatic_parent_completion";

/** `task` is as the change left it. */
export type TaskEvent = { task: Task } & (
  | { type: "created" | "deleted" }
  | { type: "edited"; previous: Task }
  | { type: "status_changed"; previousStatus: TaskStatus; cause: MoveCause }
  | { type: "child_assigned"; parentKey: string; isFirstChild: boolean }
);

export type Change =
  /** One request, and all that followed from it, in order. */
  | { type: "tasks"; origin: Origin; events: TaskEvent[] }
  /** `previous` is null for a new thread. */
  | { type: "thread"; thread: Thread; previous: Thread | null };

export type Published = Change & { id: string; at: number };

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

import { Refusal } from "@trestle/protocol/refusal";
import type { TaskUndo } from "@trestle/protocol/task";
import type { Threads } from "../../records/threads/threads.ts";
import type { ThreadLifecycle } from "../threads/lifecycle.ts";
import type { Tasks } from "./tasks.ts";

/** Completes tasks in a way that can be taken back. */
export class TaskCompletions {
  constructor(
    private readonly lifecycle: ThreadLifecycle,
    private readonly tasks: Tasks,
    private readonly threads: Threads,
  ) {}

  /** Runs `complete`, and notes what that did to the task and to those above it. */
  record(key: string, complete: () => void): TaskUndo {
    const { tasks, threads } = this;
    const earlier = tasks.lineage(key).map((task) => ({
      task,
      open: threads.listFor(task.key).filter(({ status }) => status === "active" || status === "exited"),
    }));
    complete();
    const undo: TaskUndo = { moves: [], threadIds: [] };
    for (const { task, open } of earlier) {
      const { status, updatedAt } = tasks.require(task.key);
      if (status === task.status) continue;
      undo.moves.push({
        key: task.key,
        from: { status: task.status, rank: task.rank },
        to: { status, updatedAt },
      });
      if (status === "done") undo.threadIds.push(...open.map(({ id }) => id));
    }
    return undo;
  }

  async undo({ moves, threadIds }: TaskUndo): Promise<void> {
    const { lifecycle, tasks, threads } = this;
    for (const { key, to } of moves) {
      const task = tasks.find(key);
      if (task?.status !== to.status || task.updatedAt !== to.updatedAt)
        throw new Refusal("CONFLICT", `${key} has changed since, so nothing was undone.`);
    }
    const destroyed = threadIds.map((id) => threads.require(id)).find(({ status }) => status === "destroyed");
    if (destroyed)
      throw new Refusal("CONFLICT", `"${destroyed.title}" has been destroyed since, so nothing was undone.`);
    // The threads go first, because restoring one moves its task.
    await Promise.all(threadIds.map((id) => lifecycle.restore(id)));
    tasks.putBack(moves, "ui");
  }
}

import { isAtWork } from "@trestle/protocol/activity";
import type { Origin, Published, TaskEvent } from "@trestle/protocol/events";
import type { Task } from "@trestle/protocol/task";
import type { Thread } from "@trestle/protocol/thread";
import type { Config } from "../../platform/config.ts";
import type { Logger } from "../../platform/log.ts";
import { type Moment, moveFor } from "../../platform/task-settings.ts";
import type { EventStream } from "../../records/events.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { ThreadLifecycle } from "../threads/lifecycle.ts";
import type { DueArchives } from "./due-archives.ts";
import type { Tasks } from "./tasks.ts";

type ThreadEvent = Extract<Published, { type: "thread" }>;

export const isOpen = ({ status }: Thread): boolean => status === "active" || status === "exited";

/** Keeps tasks and their threads in step: a thread's progress moves its task, and a task that is done archives it. */
export class TaskFollower {
  constructor(
    events: EventStream,
    private readonly config: Config,
    private readonly dueArchives: DueArchives,
    private readonly lifecycle: ThreadLifecycle,
    private readonly tasks: Tasks,
    private readonly threads: Threads,
    private readonly log: Logger,
  ) {
    events.follow("tasks", (change) => {
      if (change.type === "thread") this.followThread(change);
      if (change.type === "tasks") for (const event of change.events) this.followTask(event, change.origin);
    });
  }

  /** Archives the threads that are due and at rest. At the start, those are the ones that a crash left. */
  archiveDue(): void {
    for (const id of this.dueArchives.list()) {
      const thread = this.threads.find(id);
      if (!thread || !isOpen(thread) || this.taskOf(thread)?.status !== "done") this.dueArchives.remove(id);
      else if (!isAtWork(thread)) this.archive(id);
    }
  }

  private followThread(change: ThreadEvent): void {
    const task = this.taskOf(change.thread);
    if (!task) return;
    const moment = this.momentOf(change, task);
    const status = moment && moveFor(this.config.current.task_management, moment);
    if (status) this.tasks.move({ key: task.key, status }, "thread");
    this.archiveDue();
  }

  private momentOf({ thread, previous }: ThreadEvent, task: Task): Moment | null {
    if (previous === null) return "on_start";
    if (thread.landed && !previous.landed && task.status !== "done")
      return this.threads.listFor(task.key).some((other) => isOpen(other) && !other.landed)
        ? null
        : "on_land";
    if (!isOpen(thread)) return null;
    if (thread.status === "active" && previous.status !== "active") return "on_restart";
    // Only the user reopens what is done.
    if (task.status === "done" || isAtWork(thread) === isAtWork(previous)) return null;
    if (isAtWork(thread)) return thread.turn?.number === 1 ? null : "on_resume";
    // A turn that failed, was cut off or never reached its agent leaves nothing to review.
    if (thread.halt || (previous.turn?.state ?? "starting") === "starting") return null;
    return this.threads.listFor(task.key).some(isAtWork) ? null : "on_notify";
  }

  /** Unless the user asked for it, a turn may end first. */
  private followTask(event: TaskEvent, origin: Origin): void {
    if (event.type !== "status_changed") return;
    const threads = event.task.status === "done" ? this.threads.listFor(event.task.key).filter(isOpen) : [];
    const mayInterrupt = event.cause === "direct" && origin !== "agent" && origin !== "thread";
    for (const { id, landed } of threads) {
      // One that has completed its task by landing offers to archive itself.
      if (landed && origin === "thread") continue;
      this.dueArchives.add(id);
      if (mayInterrupt) this.archive(id);
    }
    this.archiveDue();
  }

  private archive(threadId: string): void {
    this.lifecycle
      .archive(threadId)
      .catch((error: unknown) =>
        this.log.error({ err: error, threadId }, "could not archive a done task's thread"),
      );
  }

  private taskOf({ taskKey }: Thread): Task | undefined {
    return taskKey === null ? undefined : this.tasks.find(taskKey);
  }
}

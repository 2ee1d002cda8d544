import { randomUUID } from "node:crypto";
import { Refusal } from "@trestle/protocol/refusal";
import type { Task, TaskBrief, TaskCompletion, TaskStart } from "@trestle/protocol/task";
import type { Thread } from "@trestle/protocol/thread";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { EventStream, Origin, Published, TaskEvent } from "../events/stream.ts";
import type { Config } from "../home/config.ts";
import type { Projects } from "../projects/service.ts";
import type { Providers } from "../providers/service.ts";
import type { ThreadLifecycle } from "../threads/lifecycle.ts";
import type { Threads } from "../threads/service.ts";
import type { Tasks } from "./service.ts";
import { type Moment, moveFor } from "./settings.ts";
import { briefFor } from "./templates.ts";

interface Dependencies {
  config: Config;
  events: EventStream;
  lifecycle: ThreadLifecycle;
  projects: Projects;
  providers: Providers;
  tasks: Tasks;
  threads: Threads;
}

type ThreadEvent = Extract<Published, { type: "thread" }>;

const DEFAULT_BASE = "main";

const isOpen = ({ status }: Thread): boolean => status === "active" || status === "exited";

const isWorking = ({ status, activity, attention }: Thread): boolean =>
  status === "active" && (activity === "busy" || attention === "approval");

/** The link between tasks and threads: starting one from the other, and keeping the two in step. */
export class TaskWork {
  private readonly perTask = new KeyedQueue();
  /** Threads whose first message is being stored. That is their start, and no resumption. */
  private readonly starting = new Set<string>();
  /** Threads whose task was completed in the middle of their turn. */
  private readonly finishing = new Set<string>();

  constructor(private readonly use: Dependencies) {
    use.events.listen(async (change) => {
      if (change.type === "thread") await this.followThread(change);
      if (change.type === "tasks")
        await Promise.all(change.events.map((event) => this.followTask(event, change.origin)));
    });
  }

  /** Reads `config.json` again, so that an edited template needs no restart. */
  brief(key: string): TaskBrief {
    return briefFor(this.use.tasks.require(key), this.use.config.reload().task_management);
  }

  /** A task that has an open thread gets no second one, so a retry or a double click is harmless. */
  start({ key, provider, ...settings }: TaskStart, fallbackProvider?: string): Promise<Thread> {
    const { lifecycle, providers, tasks, threads } = this.use;
    return this.perTask.run(key, async () => {
      const task = tasks.require(key);
      const open = threads.listFor(key).find(isOpen);
      if (open && provider !== undefined && provider !== open.provider) {
        throw new Refusal(
          "CONFLICT",
          `${key} has a thread with ${open.provider} already. Archive that to start again with ${provider}.`,
        );
      }
      if (open) return open;
      if (task.projectId === null)
        throw new Refusal("CONFLICT", `${key} belongs to no project. Start a subtask of it instead.`);
      const { branch, name, prompt } = this.brief(key);
      const request = {
        ...settings,
        id: randomUUID(),
        projectId: task.projectId,
        provider: provider ?? fallbackProvider ?? (await providers.defaultKey()),
        title: name,
        message: prompt === "" ? undefined : { id: randomUUID(), text: prompt, attachments: [] },
        branch,
        baseBranch: task.baseBranch ?? (await this.defaultBase(task.projectId)),
      };
      this.starting.add(request.id);
      try {
        return await lifecycle.create({ ...request, taskKey: key });
      } finally {
        this.starting.delete(request.id);
      }
    });
  }

  /** What to ask when this thread is archived or destroyed. Null if its task would not move. */
  completion(threadId: string): TaskCompletion | null {
    const task = this.taskOf(this.use.threads.require(threadId));
    const status = moveFor(this.use.config.current.task_management, "on_complete");
    if (!task || !status || task.status === status || task.status === "done") return null;
    return { key: task.key, title: task.title, status };
  }

  /** The answer was yes. */
  complete(threadId: string): void {
    const completion = this.completion(threadId);
    if (completion) this.use.tasks.move(completion, "thread");
  }

  private async defaultBase(projectId: string): Promise<string | undefined> {
    const folder = await this.use.projects.branches(projectId);
    return folder.kind === "repository" && folder.branches.includes(DEFAULT_BASE) ? DEFAULT_BASE : undefined;
  }

  private taskOf({ taskKey }: Thread): Task | undefined {
    return taskKey === null ? undefined : this.use.tasks.find(taskKey);
  }

  private async followThread(change: ThreadEvent): Promise<void> {
    const { thread } = change;
    const task = this.taskOf(thread);
    if (!task) return;
    const moment = this.momentOf(change, task);
    const status = moment && moveFor(this.use.config.current.task_management, moment);
    if (status) this.use.tasks.move({ key: task.key, status }, "thread");
    if (!isWorking(thread) && this.finishing.delete(thread.id) && task.status === "done")
      await this.use.lifecycle.archive(thread.id);
  }

  private momentOf({ thread, previous, cutOff }: ThreadEvent, task: Task): Moment | null {
    if (previous === null) return "on_start";
    if (!isOpen(thread) || this.starting.has(thread.id)) return null;
    if (thread.status === "active" && previous.status !== "active") return "on_restart";
    // Only the user reopens what is done.
    if (task.status === "done" || isWorking(thread) === isWorking(previous)) return null;
    if (isWorking(thread)) return "on_resume";
    // A turn that failed or was cut off leaves nothing to review.
    if (thread.attention === "error" || cutOff) return null;
    return this.use.threads.listFor(task.key).some(isWorking) ? null : "on_notify";
  }

  /** A task that is done archives its threads. Unless the user asked for that, a turn may end first. */
  private async followTask(event: TaskEvent, origin: Origin): Promise<void> {
    if (event.type !== "status_changed" || event.task.status !== "done") return;
    const mayInterrupt = event.cause === "direct" && origin !== "agent" && origin !== "thread";
    const archive = async (thread: Thread): Promise<void> => {
      if (isWorking(thread) && !mayInterrupt) this.finishing.add(thread.id);
      else await this.use.lifecycle.archive(thread.id);
    };
    await Promise.all(this.use.threads.listFor(event.task.key).filter(isOpen).map(archive));
  }
}

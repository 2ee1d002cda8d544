import { randomUUID } from "node:crypto";
import { Refusal } from "@trestle/protocol/refusal";
import type { TaskBrief, TaskCompletion, TaskStart } from "@trestle/protocol/task";
import type { Thread } from "@trestle/protocol/thread";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Providers } from "../../agents/providers/providers.ts";
import type { Config } from "../../platform/config.ts";
import { moveFor } from "../../platform/task-settings.ts";
import type { Projects } from "../../records/projects/projects.ts";
import type { Threads } from "../../records/threads/threads.ts";
import { branchesIn } from "../../workspace/git/repository.ts";
import type { ThreadLifecycle } from "../threads/lifecycle.ts";
import { isOpen } from "./follower.ts";
import type { Tasks } from "./tasks.ts";
import { briefFor } from "./templates.ts";

const DEFAULT_BASE = "main";

/** Starts a thread on a task, and completes the task when the user is done with that thread. */
export class TaskLauncher {
  private readonly perTask = new KeyedQueue();

  constructor(
    private readonly config: Config,
    private readonly lifecycle: ThreadLifecycle,
    private readonly projects: Projects,
    private readonly providers: Providers,
    private readonly tasks: Tasks,
    private readonly threads: Threads,
  ) {}

  /** Reads `config.json` again, so that an edited template needs no restart. */
  brief(key: string): TaskBrief {
    return briefFor(this.tasks.require(key), this.config.reload().task_management);
  }

  /** A task that has an open thread gets no second one, so a retry or a double click is harmless. */
  start({ key, provider, ...settings }: TaskStart, fallbackProvider?: string): Promise<Thread> {
    const { lifecycle, providers, tasks, threads } = this;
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
      return lifecycle.create({ ...request, taskKey: key });
    });
  }

  /** What to ask when this thread is archived or destroyed. Null if its task would not move. */
  completion(threadId: string): TaskCompletion | null {
    const { taskKey } = this.threads.require(threadId);
    const task = taskKey === null ? undefined : this.tasks.find(taskKey);
    const status = moveFor(this.config.current.task_management, "on_complete");
    if (!task || !status || task.status === status || task.status === "done") return null;
    return { key: task.key, title: task.title, status };
  }

  /** The answer was yes. */
  complete(threadId: string): void {
    const completion = this.completion(threadId);
    if (completion) this.tasks.move(completion, "thread");
  }

  private async defaultBase(projectId: string): Promise<string | undefined> {
    const folder = await branchesIn(this.projects.require(projectId));
    return folder.kind === "repository" && folder.branches.includes(DEFAULT_BASE) ? DEFAULT_BASE : undefined;
  }
}

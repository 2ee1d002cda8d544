import type { Published } from "@trestle/protocol/events";
import type { NoticeBody } from "@trestle/protocol/plugin-requests";
import type { Project } from "@trestle/protocol/project";
import type { NewTask, Task, TaskStart, TaskStatus } from "@trestle/protocol/task";
import type { Thread } from "@trestle/protocol/thread";
import type { Notice } from "@trestle/protocol/transcript";

/**
 * The projects, threads and tasks that host operations act on. None of these may wait for a plugin's backend,
 * because that backend may be waiting for the answer.
 */
export interface Work {
  projects(): Project[];
  threads(): Thread[];
  findThread(id: string): Thread | undefined;
  /** In the order that the user is offered them. */
  providers(): Promise<ProviderChoice[]>;
  /** Stores the message, for the thread's agent to take in its turn. */
  prompt(threadId: string, text: string): void;
  advise(threadId: string, notice: Notice): void;
  tellOwner(pluginId: string, notice: NoticeBody): void;

  findTask(key: string): Task | undefined;
  /** Whatever its status. */
  hasThread(taskKey: string): boolean;
  /** Creates the task and stores its creation, both or neither. */
  createTask(task: NewTask, creation: Omit<Creation, "task">): Creation;
  moveTask(key: string, status: TaskStatus): Task;
  startTask(start: TaskStart): Promise<Thread>;
  creations: CreationStore;

  /** Drops what is kept for a plugin that has been removed. */
  forget(pluginId: string): void;
  /** Hears of each change once it is committed. Returns the way to stop. */
  listen(listener: (change: Published) => void): () => void;
}

export interface ProviderChoice {
  key: string;
  label: string;
  /** False for a built-in one whose program is not installed. */
  offered: boolean;
  isDefault: boolean;
  /** It can run with full access. */
  autoApprove: boolean;
}

/** A task that a plugin asked for, kept so that asking again makes no second one. */
export interface Creation {
  pluginId: string;
  operationId: string;
  /** As it was created. */
  task: Task;
  start: RequestedStart | null;
}

export interface RequestedStart {
  /** Null for the default. */
  provider: string | null;
  worktree: boolean;
  autoApprove: boolean;
  state: "pending" | "started" | "failed";
  error: string | null;
}

export interface CreationStore {
  find(pluginId: string, operationId: string): Creation | undefined;
  /** Those whose start is pending. */
  pending(): Creation[];
  /** Does nothing for one that has been forgotten. */
  update(creation: Creation): void;
}

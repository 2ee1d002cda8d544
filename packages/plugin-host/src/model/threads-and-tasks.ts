import type { Published } from "@trestle/protocol/events";
import type {
  RunCompleted,
  ThreadCheck,
  ThreadDiff,
  TranscriptPart,
} from "@trestle/protocol/plugin-api/members";
import type { NoticeBody } from "@trestle/protocol/plugin-requests";
import type { Project } from "@trestle/protocol/project";
import type { NewTask, Task, TaskStart } from "@trestle/protocol/task";
import type { TaskStatus } from "@trestle/protocol/task-status";
import type { Message, NewThread, Thread } from "@trestle/protocol/thread";
import type { Notice } from "@trestle/protocol/transcript";

/**
 * The projects, threads and tasks that host operations act on. None of these may wait for a plugin's backend,
 * because that backend may be waiting for the answer.
 */
export interface ThreadsAndTasks {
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
  createTask(task: NewTask, creation: Omit<TaskCreation, "task">): TaskCreation;
  moveTask(key: string, status: TaskStatus): Task;
  startTask(start: TaskStart): Promise<Thread>;
  creations: TaskCreationStore;
  synced: SyncedTasks;
  agents: AgentRecords;
  control: ThreadControl;
  marks: Marks;

  /** Drops what is kept for a plugin that has been removed. */
  forget(pluginId: string): void;
  /** Hears of each change once it is committed. Returns the way to stop. */
  listen(listener: (change: Published) => void): () => void;
}

export interface ThreadControl {
  /** One with that id is made once, and so is a message sent. */
  create(request: NewThread): Promise<Thread>;
  send(threadId: string, message: Message): void;
  interrupt(threadId: string, turn?: number): Promise<void>;
  archive(threadId: string): Promise<unknown>;
  markUnread(threadId: string): void;
  transcript(threadId: string, before?: number): TranscriptPart;
  diff(threadId: string, part: { turn?: number; path?: string }): Promise<ThreadDiff>;
  check(threadId: string): Promise<ThreadCheck>;
}

/** How far each plugin has come, which outlasts its runs. */
export interface Marks {
  /** The oldest that it has not heard of. It hears of those that end after it first asks. */
  nextTurn(pluginId: string): { position: number; turn: RunCompleted } | undefined;
  heardTurn(pluginId: string, position: number): void;
  lastRun(pluginId: string, schedule: string): number | undefined;
  ran(pluginId: string, schedule: string, at: number): void;
  hasUsed(pluginId: string, idempotencyKey: string): boolean;
  used(pluginId: string, idempotencyKey: string): void;
}

export type SyncedChange = Partial<Pick<Task, "title" | "description" | "status" | "priority" | "tags">> & {
  /** Read only when the task is made. Without one, it is in no project. */
  projectId?: string;
};

/** The tasks that plugins keep in step with outside trackers. */
export interface SyncedTasks {
  /** A plugin's id. Null for a task that none syncs, and undefined for a key that is free. */
  ownerOf(key: string): string | null | undefined;
  /** Creates it if need be. What the change leaves out stays as it is. */
  save(pluginId: string, key: string, change: SyncedChange): Task;
}

/** What is stored about the threads that plugins run. */
export interface AgentRecords {
  /** Every one that is not destroyed, those of removed projects too. */
  threadsOf(pluginId: string): Pick<Thread, "id" | "provider" | "status">[];
  /** The ids of the others, the last to be destroyed first. */
  destroyedOf(pluginId: string): string[];
  /** The number of a thread's last event, or 0. */
  lastSeq(threadId: string): number;
  saveSeq(threadId: string, seq: number): void;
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
export interface TaskCreation {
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
  /** It goes before `autoApprove`. */
  sandboxed?: boolean;
  state: "pending" | "started" | "failed";
  error: string | null;
}

export interface TaskCreationStore {
  find(pluginId: string, operationId: string): TaskCreation | undefined;
  /** Those whose start is pending. */
  pending(): TaskCreation[];
  /** Does nothing for one that has been forgotten. */
  update(creation: TaskCreation): void;
}

import type { Task } from "./task.ts";
import type { TaskStatus } from "./task-status.ts";
import type { Thread } from "./thread.ts";
import type { TurnOutcome } from "./turn.ts";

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
  | { type: "thread"; thread: Thread; previous: Thread | null }
  /** Outside a turn, as by an undo or an edit by hand. */
  | { type: "files-changed"; thread: Thread }
  /** However it ended, and whether or not a message began it. */
  | { type: "turn-ended"; thread: Thread; turn: number; outcome: TurnOutcome };

export type Published = Change & { id: string; at: number };

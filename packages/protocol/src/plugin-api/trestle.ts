// What Trestle offers a server half beyond T3 Code's format.
import type { MemberCapability } from "./members.ts";
import type { HostCall, SessionStatus, SidecarOperations, TaskStatus } from "./sidecar-types.ts";

export type { NewTask, Project, Session, SessionStatus, Task, TaskStatus } from "./sidecar-types.ts";

/** What a manifest can list under `trestle.capabilities`. */
export type TrestleCapability =
  | MemberCapability
  | "tasks.sync"
  | "projects.read"
  | "sessions.read"
  | "sessions.repository-context"
  | "sessions.prompt"
  | "sessions.actions"
  | "sessions.advisories"
  | "sessions.complete"
  | "sessions.start"
  | "session-events"
  | "tasks.read"
  | "tasks.create"
  | "tasks.transition"
  | "task-events";

/** A sidecar's operations, in which a session is a thread. Settings are in `api.settings`. */
export type TrestleOperations = Omit<SidecarOperations, `settings.${string}`>;

interface OfThread {
  session_id: string;
  project_id: string;
  /** Empty outside a repository. */
  branch: string;
  linked_task_key: string | null;
}

export interface TrestleEvents {
  /** Needs `task-events`. */
  task: {
    type: "created" | "edited" | "status_changed" | "child_assigned" | "deleted";
    task_key: string;
    project_id: string | null;
    parent_key: string | null;
    status: TaskStatus;
    /** Null unless the status changed. */
    previous_status: TaskStatus | null;
  };
  /** Needs `session-events`. */
  thread: OfThread & {
    type: "created" | "status_changed";
    status: SessionStatus;
    previous_status: SessionStatus | null;
  };
  /** An agent has finished, failed or been interrupted. Needs `session-events`. */
  "turn-ended": OfThread;
  /** Trestle has seen a thread's files change outside a turn, as by an undo. Needs `session-events`. */
  "files-changed": OfThread;
  /** The user chose one of the plugin's actions, and sees what the listener throws. Needs `sessions.actions`. */
  action: { action_id: string; session_id: string };
}

export interface TrestleApi {
  readonly capabilities: readonly TrestleCapability[];
  readonly call: HostCall<TrestleOperations>;
  /** Hears what happens from now on, while the plugin runs. Returns the way to stop. */
  on<Name extends keyof TrestleEvents>(
    name: Name,
    listener: (event: TrestleEvents[Name]) => unknown,
  ): () => void;
}

import type { MemberOperations } from "./members.ts";

export type Settings = Record<string, unknown>;
export type SessionStatus = "active" | "exited" | "archived" | "destroyed";
export type TaskStatus = "todo" | "in_progress" | "in_review" | "done";

export interface Project {
  id: string;
  name: string;
  path: string;
  hidden: boolean;
}

/** A thread. */
export interface Session {
  id: string;
  project_id: string;
  name: string;
  branch: string;
  status: SessionStatus;
  created_at: string;
  provider: string | null;
  backend: string;
  task_key: string | null;
}

export interface Task {
  key: string;
  title: string;
  description: string;
  status: TaskStatus;
  priority: number;
  parent_key: string | null;
  blocked_by: string[];
  tags: string[];
  base_branch: string;
  created_at: string;
  updated_at: string;
}

export interface NewTask {
  project_path: string;
  title: string;
  /** The same id never creates a second task. */
  operation_id: string;
  description?: string;
  priority?: number;
  tags?: string[];
}

export interface Start {
  provider?: string | null;
  use_worktree?: boolean;
  /** Full access. On unless it is turned off. */
  auto_approve?: boolean;
  /** Only in Trestle. The thread is Sandboxed, whatever `auto_approve` says, or else does not start. */
  sandboxed?: boolean;
}

export interface ProviderChoice {
  key: string;
  label: string;
  auto_approve: boolean;
}

/** A copy of a task in an outside tracker, under the key that it has there. */
export type SyncedTask = Pick<Task, "key"> &
  Partial<Pick<Task, "title" | "description" | "status" | "priority" | "tags">>;

/** The params of `tool.call`. An agent outside any thread has no session and no project. */
export interface ToolCall {
  tool: string;
  /** As the agent wrote them. The host does not check them. */
  arguments: Record<string, unknown>;
  caller: {
    session_id: string | null;
    project: Pick<Project, "id" | "name"> | null;
    task: { key: string; project: Pick<Project, "id" | "name"> | null } | null;
    auto_approve: boolean;
  };
}

export interface ToolResult {
  text: string;
  is_error?: boolean;
}

type OfSession<More = unknown> = { session_id: string } & More;
type Severity = "info" | "warning" | "error";
type Accepted = { accepted: true };

/** What both a sidecar and its UI can ask of the host. */
export interface SharedOperations {
  "settings.get"(params?: { path: string[] }): { settings: unknown };
  "settings.replace"(params: { settings: Settings }): { settings: Settings };
  "settings.patch"(params: { patch: Settings }): { updated: true };
  "projects.list"(): { projects: Project[] };
  "sessions.list"(): { sessions: Session[] };
  "sessions.providers"(): { default: string | null; providers: ProviderChoice[] };
  "sessions.repositoryContext"(params: OfSession): OfSession<{
    project_id: string;
    working_tree_path: string;
    branch: string;
    base_branch: string | null;
    session_status: SessionStatus;
    linked_task_key: string | null;
    /** Only in Trestle, for one of several threads that were given the same prompt. */
    attempt_id?: string;
  }>;
  "sessions.transitionLinkedTask"(params: OfSession<{ status: TaskStatus }>): { task: Task };
  "tasks.read"(params: { key: string }): { task: Task | null };
  "task.get"(params: { key: string }): { task: Task | null };
  "tasks.create"(params: NewTask & { start?: Start }): {
    task: Task;
    session?: "starting" | "exists" | "failed";
    session_error?: string;
  };
  "tasks.createChild"(params: NewTask & { parent_key: string; description: string }): { task: Task };
  /** Only Trestle has `project_id`. */
  "task.create"(params: SyncedTask & { title: string; project_id?: string }): Task;
  "task.update"(params: SyncedTask): Task;
}

export interface SidecarOperations extends SharedOperations, MemberOperations {
  "sessions.prompt"(params: OfSession<{ text: string }>): { delivered: true };
  "sessions.actions"(params: { actions: { id: string; label: string; providers?: string[] }[] }): Accepted;
  "sessions.advisory"(params: OfSession<{ message: string; severity: Severity }>): Accepted;
  /** Only in Trestle, as is the next. */
  "sessions.badges"(params: {
    badges: OfSession<{ label: string; tooltip?: string; severity: Severity }>[];
  }): Accepted;
  "sessions.landingOrder"(params: { session_ids: string[] }): Accepted;
  "sessions.complete"(params: OfSession<{ message?: string }>): Accepted;
}

export type HostCall<Operations = SidecarOperations> = <Name extends keyof Operations>(
  name: Name,
  ...params: Operations[Name] extends (...params: infer Params) => unknown ? Params : never
) => Promise<Operations[Name] extends (...params: never) => infer Result ? Result : never>;

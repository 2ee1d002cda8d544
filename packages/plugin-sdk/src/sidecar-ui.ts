// Types for the UI of a plugin in PlaneAI's format.
import type { HostCall, SessionStatus, Settings, SharedOperations } from "#contract/sidecar-types";

export type * from "#contract/sidecar-types";

/** What a UI module exports as its default. */
export interface Entrypoint<Given extends Context = Context> {
  /** `root` is the frame's body. A function that it returns runs when the frame goes. */
  mount(root: HTMLElement, context: Given): unknown;
}

export interface Context {
  plugin: { id: string; name: string; version: string; [field: string]: unknown };
  contribution: {
    id: string;
    label: string;
    placement: string;
    entrypoint: string;
    order: number | null;
    shortcut: string | null;
  };
  /** In `titlebar` and the `session.*` placements. */
  session?: SelectedSession;
  host: Host;
}

/** What a provider's `entrypoint` is given. */
export interface ProviderContext extends Context {
  session: SelectedSession;
  provider: { id: string; label: string; supports: string[] };
  host: Host & { session: SessionControls };
}

/** Each request rejects with a `SessionError`. */
export interface SessionControls {
  send(text: string): Promise<null>;
  interrupt(): Promise<null>;
  /** This and the next are there only if the provider supports `handoff`. */
  handoff?(): Promise<null>;
  handback?(): Promise<null>;
  /** Returns the way to stop listening. */
  onEvent<Payload = unknown>(listener: (event: { seq: number; payload: Payload }) => void): () => void;
}

export interface SessionError extends Error {
  code: "handed_off" | "prompt_too_large" | "not_running" | "unsupported" | "unavailable" | "plugin_error";
}

export interface InteractionToast {
  /** A toast replaces the one with its id. */
  id: string;
  kind?: "success" | "error" | "info" | "warning";
  message: string;
  detail?: string;
  /** A `key` is `Enter`, or a lowercase letter other than c and d. */
  actions?: { key: string; label: string; run(): unknown }[];
  dismiss?: "enabled" | "disabled" | (() => unknown);
}

export interface Interaction {
  /** Resolves with its id. */
  showToast(toast: InteractionToast): Promise<string>;
  /** Runs none of its callbacks. */
  dismissToast(id: string): Promise<void>;
  /** Resolves with the project that the user added, or null. */
  openProjectForm(): Promise<{ id: string; name: string; path: string } | null>;
}

export interface SelectedSession {
  id: string;
  projectId: string;
  branch: string;
  baseBranch: string | null;
  status: SessionStatus;
  provider: string | null;
  taskKey: string | null;
}

/** A stop for the sidebar's arrow keys. The plugin draws the row. */
export interface SidebarRow {
  id: string;
  onSelect?(): void;
  onCollapse?(): void;
  onExpand?(): void;
  onFocus?(active: boolean): void;
}

export interface Host {
  /** Calls a method of the plugin's own sidecar. */
  call<Result = unknown>(method: string, params?: unknown): Promise<Result>;
  rpc: { call: HostCall<SharedOperations> };
  settings: {
    get<Value extends Settings>(): Promise<Value>;
    replace<Value extends Settings>(settings: Value): Promise<Value>;
  };
  recipient: { getFocusedAgentSession(): Promise<SelectedSession | null> };
  navigation: {
    open(pluginId: string, contributionId: string): void;
    close(): void;
    openPreferences(): void;
    openExternal(url: string): void;
  };
  data: {
    /** Tells every frame of the plugin, this one too. */
    changed(): Promise<void>;
    onChanged(listener: () => void): () => void;
    /** With the capability `tasks.sync`: any task has changed. */
    onTaskDataChanged(listener: () => void): () => void;
    notify(message: string, kind?: "success" | "error" | "info" | "warning"): void;
  };
  /** From host API v7. */
  interaction?: Interaction;
  sidebar: {
    register(rows: SidebarRow[]): () => void;
    select(rowId: string): void;
    handleKeydown(event: KeyboardEvent): void;
  };
}

// Types for the UI of a plugin in PlaneAI's format.
import type { HostCall, SessionStatus, Settings, SharedOperations } from "./sidecar-types.ts";

export type * from "./sidecar-types.ts";

/** What a UI module exports as its default. */
export interface Entrypoint {
  /** `root` is the frame's body. A function that it returns runs when the frame goes. */
  mount(root: HTMLElement, context: Context): unknown;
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
    notify(message: string, kind?: "success" | "error" | "info" | "warning"): void;
  };
  sidebar: {
    register(rows: SidebarRow[]): () => void;
    select(rowId: string): void;
    handleKeydown(event: KeyboardEvent): void;
  };
}

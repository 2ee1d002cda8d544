import type { SlashCommand } from "./provider.ts";

/** An entry that a plugin has added to the menu of threads. */
export interface ThreadAction {
  id: string;
  label: string;
  /** The providers whose threads have it. Empty for all. */
  providers: string[];
}

/** A mark on a thread's row. */
export interface ThreadBadge {
  threadId: string;
  label: string;
  tooltip: string | null;
  level: "info" | "warning" | "error";
}

/** What a running backend has described, for the app to draw. */
export interface Described {
  actions: ThreadAction[];
  badges: ThreadBadge[];
  /** The ids of threads, in the order that it advises landing them. */
  landingOrder: string[];
  slashCommands: SlashCommand[];
}

/** Something that a plugin wants the owner to see. It waits until they have. */
export type PluginNotice = { id: string; pluginId: string } & NoticeBody;

export type NoticeBody =
  /** The plugin says that a thread's work is finished. */
  | { kind: "completion"; threadId: string; text: string }
  | { kind: "message"; level: "warning" | "error"; text: string };

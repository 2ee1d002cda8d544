import type { DeclaredProvider } from "./plugin-agent.ts";

export const PLACEMENTS = [
  "sidebar.header",
  "sidebar.navigation",
  "sidebar.section",
  "sidebar.footer",
  "preferences",
  "main-pane",
  "dialog",
  "session.panel",
  "session.indicator",
  "session.meta",
  "titlebar",
  "interaction",
] as const;
/** `session.main` is for providers, and no contribution can ask for it. */
export type Placement = (typeof PLACEMENTS)[number] | "session.main";

/** A piece of UI that a PlaneAI-format plugin declares. */
export interface Contribution {
  id: string;
  label: string;
  placement: Placement;
  entrypoint: string;
  order: number | null;
  shortcut: string | null;
}

export interface PlaneaiUi {
  /** The number in its `host_api_version`. */
  apiVersion: number;
  contributions: Contribution[];
  providers: DeclaredProvider[];
}

/** The plugin's channel on which its frames hear that its data has changed. */
export const DATA_CHANGED = "data-changed";

/** The channel on which a plugin that syncs tasks hears that any task has changed. */
export const TASKS_CHANGED = "tasks-changed";

/** The host API version that brings `host.interaction` and synced tasks. */
export const INTERACTION_API = 7;

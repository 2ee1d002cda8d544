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
export type Placement = (typeof PLACEMENTS)[number];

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

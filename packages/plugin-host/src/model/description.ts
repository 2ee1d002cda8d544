import type { PluginFormat, PluginLook } from "@trestle/protocol/plugin";
import type { DeclaredProvider } from "@trestle/protocol/plugin-agent";
import type { Backend, BackendContext } from "./backend.ts";
import type { Capability } from "./capabilities.ts";
import type { SettingsSchema } from "./settings.ts";

/** A plugin folder, read and checked, in terms that no format owns. */
export interface Description {
  format: PluginFormat;
  id: string;
  name: string;
  version: string;
  description: string | null;
  /** What its manifest says that it does. Nothing enforces these. */
  permissions: string[];
  /** What its author or user should know, but that stops nothing. */
  notes: string[];
  /** A real path. The other paths here are absolute and inside it. */
  root: string;
  /** The files that the manifest names. */
  entries: string[];
  /** Folders that are part of the plugin with all that they hold, if they exist. */
  contentFolders: string[];
  web: string | null;
  look: PluginLook;
  settings: SettingsSchema | null;
  /** The host operations that it may use. */
  capabilities?: Capability[];
  providers?: DeclaredProvider[];
  /** Resolves once the backend is ready. Null for a plugin that has none. */
  startBackend: ((context: BackendContext) => Promise<Backend>) | null;
}

/** A folder, and what to call it in a message: an author knows their own folder, not our copy of it. */
export interface Source {
  root: string;
  shownAs: string;
}

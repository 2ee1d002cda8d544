import type { JsonObject } from "./json.ts";
import type { PlaneaiUi } from "./planeai.ts";
import type { Described } from "./plugin-requests.ts";
import type { PluginSandbox } from "./sandbox.ts";

export type PluginFormat = "planeai" | "t3";
/** One of Trestle's own that comes switched on is `waiting` until it is first needed. */
export type PluginState = "disabled" | "waiting" | "starting" | "running" | "failed";

/** What a method or a tool needs, and what a caller has. */
export type PluginAccess = "read" | "write";

export interface Plugin {
  id: string;
  name: string;
  version: string;
  format: PluginFormat;
  state: PluginState;
  /** Why it failed, or the last thing that went wrong while it ran. */
  error: string | null;
  description: string | null;
  /** The user's switch, which stays on when a start fails. */
  enabled: boolean;
  /** The folder that it runs in. Null for an installed copy. */
  linkedPath: string | null;
  /** It comes with Trestle. */
  bundled: boolean;
  /** Its capabilities in plain words, and whatever else its manifest says that it does. */
  permissions: string[];
  capabilities: string[];
  /** In plain words, what it asks for beyond what it had when it was last on. Turning it on agrees to that. */
  newPermissions: string[];
  /** The version that its last update replaced, which it can be rolled back to. */
  previousVersion: string | null;
  notes: string[];
  /** Null for a plugin with no backend, and for a guest. */
  sandbox: PluginSandbox | null;
  hasSettings: boolean;
  tools: { name: string; access: PluginAccess }[];
  /** Null unless it is running. */
  ui: PluginUi | null;
}

export interface PluginUi extends Described {
  /** Changes when clients should fetch its files again. */
  revision: string;
  /** No browser has started it since an update, and the first to try should say how that went. */
  onTrial: boolean;
  web: boolean;
  /** It has styles or themes. */
  look: boolean;
  /** Only in that format. */
  planeai?: PlaneaiUi;
}

export interface PluginLook {
  /** In the order that they apply. */
  styles: { name: string; css: string }[];
  themes: Theme[];
}

export type Scheme = "light" | "dark";

export interface Theme {
  id: string;
  name: string;
  appearance: Scheme;
  sidebarArtwork: boolean;
  /** CSS variables and their values, for each scheme that the theme has. */
  variables: Partial<Record<Scheme, Record<string, string>>>;
}

export interface PluginSettings {
  schema: JsonObject | null;
  /** Only what was saved, with each secret replaced by the marker. */
  values: JsonObject;
}

/** Stands for a secret that is set. Saving it back keeps the secret. */
export const SECRET_MARKER = "••••••••";

export interface LogEntry {
  seq: number;
  at: number;
  level: "debug" | "info" | "warn" | "error";
  text: string;
}

export const KEPT_LOG_ENTRIES = 500;

/** Never part of a package, wherever in it they are. */
export const UNPACKAGED_NAMES = [".git", "node_modules"];

export const isArchiveName = (name: string): boolean => /\.(tgz|tar\.gz)$/i.test(name);

/** An address with a scheme, or `user@host:path`. */
export const isGitUrl = (source: string): boolean =>
  /^((git\+)?(https?|ssh|git|file):\/\/|\w[\w.-]*@\w[\w.-]*:)/i.test(source);

/** A result of Discover. All of it is its author's word. */
export interface DiscoveredRepository {
  name: string;
  description: string;
  url: string;
  stars: number;
}

/** How many values a channel keeps for a subscriber that has fallen behind. */
export const CHANNEL_BACKLOG = 64;

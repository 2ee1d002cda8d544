// What the app and the frame of a T3-format web half say to each other.
import { MiB } from "./limits.ts";
import type { ForwardedEvent, Mirror } from "./mirror.ts";
import type { ThreadBadge } from "./plugin-requests.ts";

export const PART_NAMES = ["composer.controls", "app.pageFrame", "app.sidebar"] as const;
export type PartName = (typeof PART_NAMES)[number];

export const PANEL_NAME = /^[a-zA-Z0-9_-]{1,64}$/;
export const COMMAND_ID = /^[a-z0-9][a-z0-9-]{0,31}$/;
export const TOAST_TYPES = ["info", "success", "warning", "error"] as const;

// biome-ignore format: a list of names
export const REGIONS = [
  "sidebar", "main", "timeline", "composer", "thread-details", "right-panel", "terminal", "home",
  "pull-requests", "settings", "settings-nav", "command-palette",
] as const;

export const WEB_HALF_LIMITS = {
  /** For each of the download, the import and `activate`. */
  stepMs: 30_000,
  panels: 32,
  commands: 256,
  /** Of each kind. */
  buttons: 8,
  pages: 8,
  sections: 4,
  renderers: 32,
  badges: 1000,
  mentions: 2000,
  subscriptions: 256,
  titleCharacters: 200,
  inputCharacters: 4 * MiB,
  styleCharacters: 4 * MiB,
} as const;

export const BUTTON_PLACES = ["message", "header", "menu", "composer"] as const;
export const MENTION_SIGNS = ["#", "@"] as const;
/** A language, or a tool's name. */
export const RENDERER_NAME = /^[\w.+#-]{1,100}$/;

export interface OfferedButton {
  /** Its place and the plugin's own id for it. */
  id: string;
  place: (typeof BUTTON_PLACES)[number];
  label: string;
  /** For a message's: whose messages have it. Null for both. */
  role: "user" | "agent" | null;
}

export interface Mention {
  sign: (typeof MENTION_SIGNS)[number];
  label: string;
  description: string;
  insert: string;
  projectId: string | null;
}

/** What a button is told of the place where it was pressed. */
export type ButtonContext = Record<string, string | number | null>;

/** What a plugin draws inside the app's own views, by the name under which its frame has the component. */
export const blockName = (kind: "code" | "tool" | "section", name: string): string => `${kind}:${name}`;

/** All that a web half has registered. It is sent whole, after `activate` and after each later change. */
export interface Offer {
  panels: { name: string; title: string }[];
  commands: { id: string; title: string; keywords: string }[];
  /** Unknown names included, so that the plugin's row can name them. */
  parts: string[];
  settingsPanel: boolean;
  collapseOnScroll: boolean;
  styles: string[];
  buttons: OfferedButton[];
  badges: ThreadBadge[];
  mentions: Mention[];
  pages: { name: string; title: string }[];
  sections: { name: string; title: string }[];
  languages: string[];
  tools: string[];
}

export type Surface =
  { kind: "panel"; name: string; threadId: string } | { kind: "page"; name: string } | { kind: "settings" };

export interface Activation {
  id: string;
  environmentId: string;
  bundle: string;
}

export interface PartInput {
  /** A part's name, or a `blockName`. */
  part: string;
  /** Whether each piece is there or null. */
  pieces: Record<string, boolean>;
  data: Record<string, string | null>;
}

export interface WebHalfFrameCalls {
  activate(activation: Activation): void;
  deactivate(): void;
  /** The plugin's `styles/` folder. */
  setStyles(sheets: string[]): void;
  /** Answers once the surface is drawn. */
  show(surface: Surface | null): void;
  focusEdge(edge: "first" | "last"): void;
  runCommand(id: string): void;
  /** Answers with what the plugin returns, if that is text. */
  press(id: string, context: ButtonContext): string | null;
  /** Each value is JSON text. The next batch waits for the answer. */
  deliver(subscription: number, values: string[]): void;
  /** Draws a part, or draws it again with other input. Null erases it. */
  drawPart(instance: number, input: PartInput | null): void;
  dispatch(event: ForwardedEvent): void;
}

export interface WebHalfAppCalls {
  offer(offer: Offer): void;
  /** The input is JSON text, or null for none. */
  invoke(method: string, input: string | null): unknown;
  /** Answers once no later value can be missed. */
  follow(subscription: number, channel: string): void;
  unfollow(subscription: number): void;
  /** `appUrl` is the same file for the app's document, which cannot load a frame's blob URL. */
  readAsset(name: string): { bytes: ArrayBuffer; type: string; appUrl: string | null };
  navigate(path: string): void;
  toast(toast: { title: string; description: string; type: (typeof TOAST_TYPES)[number] }): void;
  /** The height of the settings panel's content. */
  resize(height: number): void;
  /** Scrolls the page that the settings panel lies over. */
  scroll(pixels: number): void;
  /** Tab has gone past the surface's first or last control. */
  leave(edge: "first" | "last"): void;
  /** The next one waits for the answer. */
  mirror(instance: number, mirror: Mirror): void;
  failPart(instance: number, reason: string): void;
  closePage(instance: number): void;
}

// What the app and the frame of a T3-format web half say to each other.
import { MiB } from "./limits.ts";
import type { ForwardedEvent, Mirror } from "./mirror.ts";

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
  subscriptions: 256,
  titleCharacters: 200,
  inputCharacters: 4 * MiB,
  styleCharacters: 4 * MiB,
} as const;

/** All that a web half has registered. It is sent whole, after `activate` and after each later change. */
export interface Offer {
  panels: { name: string; title: string }[];
  commands: { id: string; title: string; keywords: string }[];
  /** Unknown names included, so that the plugin's row can name them. */
  parts: string[];
  settingsPanel: boolean;
  collapseOnScroll: boolean;
  styles: string[];
}

export type Surface = { kind: "panel"; name: string; threadId: string } | { kind: "settings" };

export interface Activation {
  id: string;
  environmentId: string;
  bundle: string;
}

export interface PartInput {
  part: PartName;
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

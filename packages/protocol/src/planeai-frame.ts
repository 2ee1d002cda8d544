// What the app and the frame of a PlaneAI-format contribution say to each other.
import type { Chord } from "./chords.ts";
import type { JsonObject } from "./json.ts";
import type { Contribution } from "./planeai.ts";
import type { Thread } from "./thread.ts";

/** A thread, as a plugin's UI sees it. */
export interface SessionContext
  extends Pick<Thread, "id" | "projectId" | "baseBranch" | "status" | "provider" | "taskKey"> {
  branch: string;
}

export interface FontFile {
  family: string;
  weight: string;
  bytes: ArrayBuffer;
}

export interface Mounting {
  /** The source of its entrypoint. */
  bundle: string;
  fonts: FontFile[];
  /** Whether the document is as tall as its content, or as the frame. */
  fitsContent: boolean;
  /** The app's shortcuts that the plugin cannot keep for itself. */
  reservedChords: Chord[];
  context: { plugin: JsonObject; contribution: Contribution; session?: SessionContext };
}

/** Up or down the sidebar. */
export type Step = -1 | 1;

export interface PlaneaiFrameCalls {
  mount(mounting: Mounting): void;
  unmount(): void;
  dataChanged(): void;
  enterRows(step: Step): void;
}

/** Params are JSON text. */
export interface PlaneaiAppCalls {
  call(method: string, params: string): unknown;
  perform(operation: string, params: string): unknown;
  dataChanged(): void;
  notify(message: string, kind: "success" | "error" | "info" | "warning"): void;
  focusedSession(): SessionContext | null;
  open(pluginId: string, contributionId: string): void;
  close(): void;
  /** Escape was pressed, and the plugin had no use for it. */
  escape(): void;
  openPreferences(): void;
  openExternal(url: string): void;
  setHasRows(hasRows: boolean): void;
  leaveRows(step: Step): void;
}

// What the app and the frame of a PlaneAI-format contribution say to each other.
import type { Chord } from "./chords.ts";
import type { JsonObject } from "./json.ts";
import type { Contribution } from "./planeai.ts";
import type { AgentAnswer, DeclaredProvider } from "./plugin-agent.ts";
import type { Project } from "./project.ts";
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
  /** The user is working elsewhere, and keeps the keyboard until they come to the frame. */
  defersFocus: boolean;
  /** The app's shortcuts that the plugin cannot keep for itself. */
  reservedChords: Chord[];
  apiVersion: number;
  context: {
    plugin: JsonObject;
    contribution: Contribution;
    session?: SessionContext;
    provider?: Omit<DeclaredProvider, "entrypoint">;
  };
}

/** Up or down the sidebar. */
export type Step = -1 | 1;

export interface PlaneaiFrameCalls {
  mount(mounting: Mounting): void;
  unmount(): void;
  dataChanged(): void;
  tasksChanged(): void;
  enterRows(step: Step): void;
  /** Each is an `AgentEvent`, as JSON text. */
  agentEvents(events: string[]): void;
  /** `choice` is the index of the action that was chosen, or null if the toast was dismissed. */
  toastEnded(id: string, choice: number | null): void;
}

export const AGENT_REQUESTS = ["send", "interrupt", "handOff", "handBack"] as const;
export type AgentRequest = (typeof AGENT_REQUESTS)[number];

export type ProjectChoice = Pick<Project, "id" | "name" | "path">;

export interface InteractionCalls {
  showToast(toast: {
    id: string;
    kind: "success" | "error" | "info" | "warning";
    message: string;
    detail?: string | null;
    choices: { key: string; label: string }[];
    dismissible: boolean;
  }): void;
  dismissToast(id: string): void;
  openProjectForm(): ProjectChoice | null;
}

/** Params are JSON text. */
export interface ContributionCalls {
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

export interface PlaneaiAppCalls extends ContributionCalls, InteractionCalls {
  /** Only a provider's frame is answered. */
  askAgent(request: AgentRequest, text: string): AgentAnswer;
}

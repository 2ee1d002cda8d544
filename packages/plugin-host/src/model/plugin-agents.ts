import {
  type AgentEvent,
  AgentRefusal,
  type AgentStatus,
  type Ending,
  PLUGIN_PROMPT_BYTES,
  PROMPT_TOO_LARGE,
} from "@trestle/protocol/plugin-agent";

/** A thread whose agent runs in a plugin. What can change is asked for at each start or resume. */
export interface DrivenThread {
  id: string;
  providerId: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  autoApprove(): boolean;
  handedOff(): boolean;
  /** Its way to Trestle's tools. Each token ends the last. */
  newMcp?(): { url: string; token: string };
  onStatus(status: AgentStatus): void;
  onEvent(event: AgentEvent): void;
}

/** The agents in one run of a backend. What a user asks for rejects only with an `AgentRefusal`. */
export interface PluginAgents {
  /** Aborts when the backend begins to stop, or dies. */
  readonly life: AbortSignal;
  start(thread: DrivenThread, prompt: string | null, signal?: AbortSignal): Promise<void>;
  resume(thread: DrivenThread, signal?: AbortSignal): Promise<void>;
  send(thread: DrivenThread, text: string): Promise<void>;
  interrupt(thread: DrivenThread): Promise<void>;
  /** Resolves with the command that continues the thread in a terminal. */
  handoff(thread: DrivenThread): Promise<string[]>;
  handback(thread: DrivenThread): Promise<void>;
  /** Stops listening to a thread, and tells the backend nothing. */
  letGo(thread: DrivenThread): void;
  stop(threadId: string, reason: Ending): Promise<void>;
}

export function requirePromptFits(text: string): void {
  const bytes = Buffer.byteLength(JSON.stringify(text)) - '""'.length;
  if (bytes > PLUGIN_PROMPT_BYTES) throw new AgentRefusal("prompt_too_large", PROMPT_TOO_LARGE);
}

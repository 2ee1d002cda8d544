import { AgentRefusal, type Ending } from "@trestle/protocol/plugin-agent";
import type { AgentOffer, ProviderKind } from "@trestle/protocol/provider";
import { messageOf } from "@trestle/protocol/refusal";
import type { ContextUsage, Thread } from "@trestle/protocol/thread";
import type { ApprovalOption, Notice, PlanStep, ToolCall } from "@trestle/protocol/transcript";
import type { TurnOutcome } from "@trestle/protocol/turn";
import type { TurnTokens } from "@trestle/protocol/usage";

/** Translates for one kind of agent. Whatever runs turns knows agents through this file alone. */
export interface Driver {
  readonly abilities: Abilities;
  /** What to call a turn that no message began. */
  readonly ownTurnLabel: string;
  /** Rejects with an `AgentFailure` if the agent cannot run. */
  start(launch: Launch): Promise<Agent>;
  /** Throws for a prompt that this thread's agent could not take, before it is stored. */
  admit?(threadId: string, prompt: Prompt): void;
  /** Tells an agent that keeps something for each thread that this one has ended. */
  release?(thread: Thread, ending: Ending): Promise<void>;
  /** The agents that an earlier bridge left running. */
  survivors?(): Survivor[];
}

export type Drivers = Record<ProviderKind, Driver>;

export interface Survivor {
  threadId: string;
  adopt(listener: AgentListener): Agent;
}

export interface Abilities {
  /** It takes messages during a turn, and answers them in order. */
  queuesForItself: boolean;
  /** It shows its replies and interruptions in a view of its own. */
  keepsTranscript: boolean;
  /** It may be stopped while it is idle, since the next message resumes it. */
  stopsWhenIdle: boolean;
  /** The user types to it directly, so no message would come to start it. */
  takesTyping: boolean;
}

export interface Launch {
  thread: Thread;
  /** Laid over the bridge's own environment. */
  env: NodeJS.ProcessEnv;
  mcp: { url: string; token: string };
  /** The `conversation` of the thread's previous agent, if it had one. */
  resume: string | null;
  /** The first prompt, for an agent that takes one as it starts. `prompt` is still called with it. */
  opening: Prompt | null;
  listener: AgentListener;
  /** Gives up a start that is still in progress. */
  signal: AbortSignal;
}

export type AgentSettings = Pick<Thread, "mode" | "plan" | "model" | "effort">;

export interface PromptFile {
  path: string;
  name: string;
  mimeType: string;
  size: number;
}

export interface Prompt {
  text: string;
  attachments: PromptFile[];
  /** The conversation so far, for an agent that could not resume it. */
  recap: string | null;
}

export interface Agent {
  /** The agent's own name for this conversation. */
  readonly conversation: string;
  /** Whether it remembers the conversation so far, and so needs no recap. */
  readonly resumed: boolean;
  /** Settles when the agent is gone, for whatever reason. */
  readonly ended: Promise<unknown>;
  /** For an agent whose settings can change while it runs. */
  configure?(settings: AgentSettings): Promise<void>;
  /** False while a prompt has to wait. It reports its activity when that changes. */
  accepts(prompt: Prompt): boolean;
  /** Resolves once it has taken the prompt. It counts as working from the call on. */
  prompt(prompt: Prompt): Promise<void>;
  /** Asks it to give up its work, and resolves once there is nothing more to try. It may not listen. */
  cancel(): Promise<void>;
  stop(): Promise<void>;
  /** For an agent that outlives the bridge: lets go of it, and leaves it running. */
  leave?(): void;
}

/** How a stretch of work came to its end. */
export interface WorkEnd {
  /** `cut-off` is an interruption that nobody asked for. */
  outcome: TurnOutcome | "cut-off";
  notice?: Notice;
  error?: unknown;
  tokens?: TurnTokens;
}

export const cutOff = (cause: string): WorkEnd => ({
  outcome: "cut-off",
  notice: { level: "warning", text: `Interrupted: ${cause}, which cut this turn off.` },
});

/** What an agent is doing now. Work that no prompt began is a turn too. */
export interface AgentActivity {
  working: boolean;
  /** It asks for the user, in a view of its own. */
  calling?: boolean;
  /** Why it is no longer working. It has completed its work, if this is left out. */
  end?: WorkEnd;
  /** It has ended its conversation. */
  exited?: boolean;
}

export interface AgentListener {
  activity(activity: AgentActivity): void;
  /** A change of `messageId` starts a new message. */
  text(kind: "agent" | "thought", text: string, messageId: string | null): void;
  plan(steps: PlanStep[]): void;
  tool(id: string, call: ToolCall): void;
  /** Resolves with the chosen option's id, or null if the request was cancelled. */
  approval(id: string, call: ToolCall, options: ApprovalOption[]): Promise<string | null>;
  notice(notice: Notice): void;
  offer(offer: AgentOffer): void;
  usage(usage: ContextUsage): void;
  leftPlanMode(): void;
}

/** A failure that comes with advice for the user. */
export class AgentFailure extends Error {
  constructor(
    readonly reason: "missing" | "signed-out" | "failed",
    readonly advice: Omit<Notice, "level">,
  ) {
    super(advice.text);
  }
}

export function adviceFor(error: unknown): Notice {
  return { level: "error", ...(error instanceof AgentFailure ? error.advice : { text: messageOf(error) }) };
}

export const isSignedOut = (error: unknown): boolean =>
  error instanceof AgentFailure && error.reason === "signed-out";

/** The agent did nothing with the prompt, so sending it again cannot double it. */
export const isUnsent = (error: unknown): boolean =>
  isSignedOut(error) || (error instanceof AgentRefusal && error.unsent);

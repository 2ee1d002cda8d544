import type { AgentOffer, ProviderKind } from "@trestle/protocol/provider";
import type { ContextUsage, Thread } from "@trestle/protocol/thread";
import type { ApprovalOption, Notice, PlanStep, ToolCall } from "@trestle/protocol/transcript";
import type { TurnTokens } from "@trestle/protocol/usage";
import type { Signal } from "../terminal-agents/activity.ts";

/** A way to run an agent. Conversations know agents through this file alone. */
export interface Provider {
  readonly key: string;
  readonly label: string;
  readonly kind: ProviderKind;
  /** Rejects with an `AgentFailure` if the agent cannot run. */
  start(launch: Launch): Promise<Agent>;
}

export interface Launch {
  threadId: string;
  cwd: string;
  /** Laid over the bridge's own environment. */
  env: NodeJS.ProcessEnv;
  mcp: { url: string; token: string };
  /** The `conversation` of the thread's previous agent, if it had one. */
  resume: string | null;
  /** The first queued prompt, for an agent that takes one as it starts. `prompt` is still called with it. */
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

export interface TurnResult {
  cancelled: boolean;
  /** Only if the agent reports them. */
  tokens?: TurnTokens;
}

export interface Agent {
  /** The agent's own name for this conversation. */
  readonly conversation: string;
  /** Whether it picked up the conversation that the launch named. */
  readonly resumed: boolean;
  /** Settles when the agent is gone, for whatever reason. */
  readonly ended: Promise<unknown>;
  configure(settings: AgentSettings): Promise<void>;
  /** Settles when the turn ends. `cancelled` is true if the agent gave the turn up. */
  prompt(prompt: Prompt): Promise<TurnResult>;
  /** Asks the agent to end its turn. It may not listen. */
  cancel(): void;
  stop(): Promise<void>;
  readonly resident?: Resident;
  readonly autonomous?: Autonomous;
}

/** An agent that keeps its own queue and transcript. Its `prompt` settles as soon as it has taken the message. */
export interface Autonomous {
  interrupt(): Promise<void>;
  /** It stops driving the conversation, and gives the command that continues it in a terminal. */
  handOff(): Promise<string[]>;
  handBack(): Promise<void>;
}

/** An agent that outlives the bridge, is never stopped for being idle, and also works unprompted. */
export interface Resident {
  /** False while it is at work. It calls `activity` when that changes. */
  accepts(prompt: Prompt): boolean;
  /** What its hooks say. */
  signal(signal: Signal): void;
  /** Lets go of it, and leaves it running. A turn in progress never settles. */
  leave(): void;
}

export interface OwnActivity {
  working: boolean;
  attention: boolean;
  /** An autonomous agent has ended its conversation. */
  exited?: boolean;
}

export const AT_REST: OwnActivity = { working: false, attention: false };

export interface AgentListener {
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
  activity(activity: OwnActivity): void;
}

/** For an autonomous agent, which tells of nothing but its activity. */
export function listenerFor(activity: AgentListener["activity"]): AgentListener {
  const unheard = (): void => {};
  return {
    ...{ text: unheard, plan: unheard, tool: unheard, notice: unheard },
    ...{ offer: unheard, usage: unheard, leftPlanMode: unheard },
    approval: async () => null,
    activity,
  };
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

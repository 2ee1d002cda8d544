import type { OwnConversation } from "@trestle/protocol/conversation";
import type { Leaving } from "@trestle/protocol/environment";
import { AgentRefusal, type Ending } from "@trestle/protocol/plugin-agent";
import type { AgentOffer, ProviderKind, QuotaMeter } from "@trestle/protocol/provider";
import type { Question, QuestionValues } from "@trestle/protocol/question";
import { messageOf } from "@trestle/protocol/refusal";
import type { ContextUsage, Message, Thread, ThreadSettings } from "@trestle/protocol/thread";
import type { ApprovalOption, ItemBody, MessageChange, Notice, ToolCall } from "@trestle/protocol/transcript";
import type { BackgroundWork, TurnOutcome } from "@trestle/protocol/turn";
import type { TurnTokens } from "@trestle/protocol/usage";

/** Translates for one kind of agent. Whatever runs turns knows agents through this file alone. */
export interface Driver {
  readonly abilities: Abilities;
  /** What to call a turn that no message began. */
  readonly ownTurnLabel: string;
  /** Rejects with an `AgentFailure` if the agent cannot run. */
  start(launch: Launch): Promise<Agent>;
  /** Starts the agent's program before its thread exists, and opens no conversation. */
  warmUp?(launch: Prelaunch): Promise<WarmAgent>;
  /** Throws for a prompt that this thread's agent could not take, before it is stored. */
  admit?(threadId: string, prompt: Prompt): void;
  /** Tells an agent that keeps something for each thread that this one has ended. */
  release?(thread: Thread, ending: Ending): Promise<void>;
  /** The agents that an earlier bridge left running. */
  survivors?(): Promise<Survivor[]>;
  /** What its agent can do apart from any thread. */
  errands?(): Promise<Errands>;
}

export interface Prelaunch extends Pick<Launch, "env"> {
  thread: Pick<Thread, "id" | "provider" | "cwd">;
}

/** Exactly one of these is called. `start` uses the program only if it is what would be started now. */
export interface WarmAgent extends Pick<Driver, "start"> {
  discard(): Promise<void>;
}

export interface ErrandLimits {
  signal?: AbortSignal;
  deadlineMs?: number;
}

/** Each runs the agent once, and ends it again. */
export interface Errands {
  /** The conversations that the agent's own program has kept for a folder. */
  list(provider: string, cwd: string): Promise<OwnConversation[]>;
  read(provider: string, cwd: string, conversation: string): Promise<ItemBody[]>;
  /** An answer from a conversation of its own, in which the agent has no tools. */
  ask(provider: string, model: string | null, prompt: string, limits: ErrandLimits): Promise<string>;
}

export type Drivers = Record<ProviderKind, Driver>;

export interface Survivor {
  threadId: string;
  /** Of the token that it was launched with, if it still uses that one. */
  tokenHash?: string;
  adopt(listener: AgentListener): Agent;
}

export interface Abilities {
  /** It takes messages during a turn, and answers them in order. */
  queuesForItself: boolean;
  /** A message that it accepts while it works belongs to the turn that is running. */
  sharesTurns: boolean;
  /** It shows its replies and interruptions in a view of its own. */
  keepsTranscript: boolean;
  /** It may be stopped while it is idle, since the next message resumes it. */
  stopsWhenIdle: boolean;
  /** The user types to it directly, so no message would come to start it. */
  takesTyping: boolean;
  /** It can be told what it did not see, so its conversation can be rewound, forked or handed on. */
  takesRecap: boolean;
  /** It is a program of its own, which can be put in a sandbox. */
  fitsSandbox: boolean;
  /** When the bridge leaves it running, for the next one to take up. */
  outlives: Leaving[];
}

export interface Launch {
  thread: Thread;
  /** Laid over the bridge's own environment. */
  env: NodeJS.ProcessEnv;
  mcp: { url: string; token: string };
  tokenHash: string;
  /** The `conversation` of the thread's previous agent, if it had one. */
  resume: string | null;
  /** Another thread's `conversation`, of which this one is to begin as a copy. */
  fork: string | null;
  /** The first prompt, for an agent that takes one as it starts. `prompt` is still called with it. */
  opening: Prompt | null;
  listener: AgentListener;
  /** Gives up a start that is still in progress. */
  signal: AbortSignal;
}

export type AgentSettings = Pick<Thread, "mode" | "plan" | "model" | "effort" | "options">;

export interface PromptFile {
  path: string;
  name: string;
  mimeType: string;
  size: number;
}

/** A message, with what plugins have made of it. */
export type Outgoing = Message & { changes?: MessageChange[] };

export interface Prompt {
  message: Outgoing;
  text: string;
  attachments: PromptFile[];
  /** What the agent has missed: the conversation so far if it could not resume that, and what was undone. */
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
  /** For an agent that outlived a bridge which died as it gave it this message. */
  hasTaken?(messageId: string): boolean;
  /** Gets a prompt into the work that is running, or else after it. False if only an interruption would. */
  steer?(prompt: Prompt): Promise<boolean>;
  /** Called in the transaction that stores the answer. */
  reply?(ticket: string, reply: Reply): void;
  stopBackground?(id: string): Promise<void>;
  rename?(title: string): void;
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

/** A part of the agent's work. `parent` is the id of a subagent's call, for that subagent's. */
export interface Part {
  /** The agent's name for it, by which it is changed later. */
  id: string;
  parent?: string;
}

/** The agent waits for the user. It knows the request by its `ticket`. */
export type AgentRequest = { ticket: string; part: Part } & (
  | { kind: "approval" | "plan"; call: ToolCall; options: ApprovalOption[] }
  | { kind: "question"; question: Question }
);

export type Reply =
  | { type: "option"; optionId: string }
  | { type: "values"; values: QuestionValues }
  | { type: "declined" | "cancelled" };

/** What an agent tells of itself, for as long as it runs. */
export interface AgentStatus {
  offer: AgentOffer | null;
  quota: QuotaMeter[];
  background: BackgroundWork[];
}

/** What an agent says and does, for the transcript. */
export interface WorkListener {
  /** Joins what `write` reports into few rows. They are all written when it returns. */
  together(write: () => void): void;
  /** A change of `id` starts a new message. */
  text(kind: "agent" | "thought", text: string, part: Part): void;
  tool(call: ToolCall, part: Part): void;
  /** Adds an item, or replaces the one that this turn has for the part. */
  item(body: ItemBody, part: Part): void;
  notice(notice: Notice): void;
  /** Takes back the message that the agent is in the middle of. */
  unsay(): void;
  /** The calls that can still change, by id. */
  openTools(): Map<string, ToolCall>;
}

export interface AgentListener {
  readonly work: WorkListener;
  activity(activity: AgentActivity): void;
  /** Resolves once the files have been saved as they were before this turn. */
  checkpointed(): Promise<void>;
  /** Gives the reply if the user need not be asked. Otherwise `Agent.reply` brings it. */
  request(request: AgentRequest): Reply | null;
  /** The agent no longer waits for this request. */
  withdrawn(ticket: string, state: "approved" | "cancelled"): void;
  /** The running work has taken this message. */
  steered(message: Outgoing): void;
  /** It will not get to that message after all, which therefore goes back to the queue. */
  unread(messageId: string): void;
  status(status: Partial<AgentStatus>): void;
  usage(usage: ContextUsage): void;
  title(title: string): void;
  /** The agent has changed its own settings. `asked` says that the user had a hand in it. */
  settings(change: ThreadSettings, asked: boolean): void;
}

export interface Failure {
  reason: "missing" | "signed-out" | "limited" | "failed";
  advice: Omit<Notice, "level">;
  /** When a limit ends, if the agent said. */
  resetsAt?: number;
  /** The agent did nothing with the prompt. */
  unsent?: boolean;
}

/** A failure that comes with advice for the user. */
export class AgentFailure extends Error {
  constructor(readonly failure: Failure) {
    super(failure.advice.text);
  }
}

export const failureOf = (error: unknown): Failure | undefined =>
  error instanceof AgentFailure ? error.failure : undefined;

export function adviceFor(error: unknown): Notice {
  return { level: "error", ...(failureOf(error)?.advice ?? { text: messageOf(error) }) };
}

/** The agent did nothing with the prompt, so sending it again cannot double it. */
export const isUnsent = (error: unknown): boolean =>
  Boolean(error instanceof AgentRefusal ? error.unsent : failureOf(error)?.unsent);

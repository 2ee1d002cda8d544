import type { AgentOption, QuotaMeter, SlashCommand } from "@trestle/protocol/provider";
import type { Message } from "@trestle/protocol/thread";
import type { BackgroundWork } from "@trestle/protocol/turn";
import type { Failure, WorkEnd } from "../../driver.ts";
import type { Definition } from "../../providers/definition.ts";
import type { RpcId } from "./frames.ts";
import type { Capabilities } from "./messages.ts";

/** One of the agent's settings, however the agent lets it be set. */
export interface Control extends AgentOption {
  role: "mode" | "model" | "effort" | "plan" | "other";
  setBy: "session/set_config_option" | "session/set_mode" | "session/set_model";
}

export interface OpenRequest {
  id: RpcId;
  kind: "approval" | "plan" | "question";
  /** The subagent that asked. */
  subagent?: string;
  elicitationId?: string;
  /** Options that allow more than this once. */
  lasting: string[];
  /** Choosing this option gives the agent the other, and turns on Accept edits. */
  allEdits?: { chosen: string; given: string };
}

export interface Background extends BackgroundWork {
  /** The agent tells of its end apart from its call, which it completes at once. */
  outlastsCall?: boolean;
  stopping?: boolean;
  outputFile?: string;
}

export type StoredEnd = Omit<WorkEnd, "error"> & { failure?: Failure };

/** What holds from the start of a stretch of work to its end. */
export interface Stretch {
  cancelled: boolean;
  /** The agent has said or done something. */
  active: boolean;
  /** All that it has done is to say this, in one piece. Agents say their errors that way too. */
  onlyWords: string | null;
  /** Steering messages that its model may not have had yet. It is sent them with the result of its next call. */
  unread: { id: string; isNext: boolean }[];
  /** The user has typed a command of the agent's, or allowed something for good. */
  consented: boolean;
  /** Why no more steering is sent. */
  unsteerable: "finishing" | "refused" | null;
  /** How many times the thread has been told of something unreadable, or of a delay. */
  complaints: number;
  /** Calls that are shown in another form. */
  hiddenCalls: string[];
  /** The last plan that was shown as a document. */
  plan: { id: string; text: string } | null;
  compaction: { id: string; summary: string } | null;
  end: StoredEnd | null;
}

/** All that Trestle knows of a running agent. It is stored as JSON, so a later release must still be able to read it. */
export interface AgentState {
  provider: Pick<Definition, "key" | "label" | "signIn">;
  pid: number;
  dialect: string | null;
  capabilities: Capabilities;
  /** Empty until its session is open. */
  sessionId: string;
  resumed: boolean;
  controls: Control[];
  commands: SlashCommand[];
  quota: QuotaMeter[];
  /** What has been said once, and is not said again. */
  warnings: string[];
  todos: string;
  /** The id of the last message that it was given. Before the first, it only replays what the transcript has. */
  lastMessage: string | null;
  /** The id of the call that it is answering. */
  prompt: number | null;
  steering: { call: number; message: Message } | null;
  /** It is speaking or acting, with no prompt to answer. */
  awake: boolean;
  /** It has said that it is at work, and will say when it no longer is. */
  busy: boolean;
  /** Its process is being ended, and its turn lasts until then. */
  closing: boolean;
  requests: OpenRequest[];
  background: Background[];
  stretch: Stretch;
}

export const newStretch = (): Stretch => ({
  cancelled: false,
  active: false,
  onlyWords: null,
  unread: [],
  consented: false,
  unsteerable: null,
  complaints: 0,
  hiddenCalls: [],
  plan: null,
  compaction: null,
  end: null,
});

export const newState = (
  provider: AgentState["provider"],
  pid: number,
  dialect: string | null,
): AgentState => ({
  ...{ provider, pid, dialect, capabilities: {}, sessionId: "", resumed: false },
  ...{ controls: [], commands: [], quota: [], warnings: [], todos: "" },
  ...{ lastMessage: null, prompt: null, steering: null, awake: false, busy: false, closing: false },
  ...{ requests: [], background: [], stretch: newStretch() },
});

export const runningSubagents = ({ background }: AgentState): Background[] =>
  background.filter(({ kind, state }) => kind === "subagent" && state === "running");

export function isWorking(state: AgentState): boolean {
  const { prompt, steering, awake, busy, closing, requests } = state;
  const isWaitedFor = prompt !== null || steering !== null || requests.length > 0;
  return isWaitedFor || awake || busy || closing || runningSubagents(state).length > 0;
}

/** One stretch of an agent's work. Turns are numbered from 1 in each thread. */
export interface Turn {
  number: number;
  cause: "message" | "agent";
  /** It is `starting` until the agent has taken its message. */
  state: "starting" | "running" | "stopping" | "ended";
}

export type TurnOutcome = "completed" | "interrupted" | "failed";

/** Why a thread's queue waits for the user. `restored` is for messages that were queued before it was archived. */
export type Halt = "failed" | "limited" | "cut-off" | "restored";

/** The limit that a thread is halted by. */
export interface UsageLimit {
  /** Null if the agent did not say. */
  resetsAt: number | null;
  /** The user has asked to go on when it resets. */
  goesOn: boolean;
}

/** A command or a subagent that an agent runs beside its own work. */
export interface BackgroundWork {
  id: string;
  kind: "command" | "subagent";
  title: string;
  state: "running" | "completed" | "failed" | "stopped";
}

/** Something that an agent has asked, and waits for. */
export interface PendingRequest {
  id: string;
  /** Trestle asks the last two itself: for a sandbox's host, and for a tool of its own or a plugin's. */
  kind: "approval" | "question" | "plan" | "network" | "tool";
  title: string;
}

/** What the timeline says of a turn besides its items. */
export interface TurnSummary {
  number: number;
  /** Its items begin here, and reach to its end or to the next turn's first. */
  firstItem: number;
  messageItem: number | null;
  startedAt: number;
  /** Null while it runs. */
  endedAt: number | null;
  cost: number | null;
  currency: string | null;
  /** Null if it has no checkpoint. */
  fileCount: number | null;
  additions: number;
  deletions: number;
  undone: boolean;
  /** Of the files that it left. */
  check: "passed" | "failed" | null;
}

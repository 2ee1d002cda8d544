/** One stretch of an agent's work. Turns are numbered from 1 in each thread. */
export interface Turn {
  number: number;
  cause: "message" | "agent";
  /** It is `starting` until the agent has taken its message. */
  state: "starting" | "running" | "stopping" | "ended";
}

export type TurnOutcome = "completed" | "interrupted" | "failed";

/** Why a thread's queue waits for the user. `restored` is for messages that were queued before it was archived. */
export type Halt = "failed" | "cut-off" | "restored";

/** Something that an agent has asked, and waits for. */
export interface PendingRequest {
  id: string;
  kind: "approval" | "question" | "plan" | "network";
  title: string;
}

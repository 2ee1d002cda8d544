import type { Thread } from "./thread.ts";
import type { PendingRequest } from "./turn.ts";

/** What a thread's activity follows from. */
export interface ActivityCauses extends Pick<Thread, "status" | "turn" | "halt" | "setup" | "waitsForSetup"> {
  /** The kind of the oldest request that waits for an answer. */
  request: PendingRequest["kind"] | undefined;
  hasQueue: boolean;
  /** An agent that draws its own UI has asked for the user there. */
  calling: boolean;
}

export type ThreadActivity = Pick<Thread, "activity" | "attention">;

const IDLE: ThreadActivity = { activity: "idle", attention: null };

const needing = (attention: Thread["attention"]): ThreadActivity => ({
  activity: "needs_attention",
  attention,
});

export function activityOf(causes: ActivityCauses): ThreadActivity {
  const { status, turn, halt, request, hasQueue, calling } = causes;
  if (status === "archived" || status === "destroyed") return IDLE;
  if (halt && !turn) return needing("error");
  if (status === "exited") return IDLE;
  if (calling || request === "question") return needing("input");
  if (causes.waitsForSetup && causes.setup === "needs-consent") return needing("input");
  if (request) return needing("approval");
  return turn || hasQueue ? { activity: "busy", attention: null } : IDLE;
}

/** Its agent is in a turn, which may be waiting for an answer, or is about to begin one. */
export const isAtWork = ({ activity, turn }: Thread): boolean => activity === "busy" || Boolean(turn);

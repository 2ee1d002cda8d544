import type { Thread } from "./thread.ts";

/** What a thread's activity follows from. */
export interface ActivityCauses extends Pick<Thread, "status" | "turn" | "halt"> {
  hasRequest: boolean;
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
  const { status, turn, halt, hasRequest, hasQueue, calling } = causes;
  if (status === "archived" || status === "destroyed") return IDLE;
  if (halt && !turn) return needing("error");
  if (status === "exited") return IDLE;
  if (calling) return needing("input");
  if (hasRequest) return needing("approval");
  return turn || hasQueue ? { activity: "busy", attention: null } : IDLE;
}

/** Its agent is in a turn, which may be waiting for an answer, or is about to begin one. */
export const isAtWork = ({ activity, turn }: Thread): boolean => activity === "busy" || Boolean(turn);

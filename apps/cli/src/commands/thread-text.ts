import type { Thread, ThreadReport } from "@trestle/protocol/thread";
import { fields } from "../output.ts";

export function stateOf({ status, activity, attention, turn, halt, landed, freed }: Thread): string {
  if (freed) return "freed";
  if (status !== "active") return halt === "failed" ? "crashed" : status;
  if (halt === "cut-off") return "cut off";
  if (halt === "limited") return "at its limit";
  if (turn?.state === "stopping") return "stopping";
  if (attention === "input") return "waiting for you";
  if (attention) return attention === "approval" ? "needs approval" : "failed";
  return landed && activity === "idle" ? "landed" : activity;
}

/** With what `pin` and `snooze` have done to it. */
export function markedStateOf(thread: Thread): string {
  const isSnoozed = (thread.snoozedUntil ?? 0) > Date.now();
  return [stateOf(thread), thread.pinned && "pinned", isSnoozed && "snoozed"].filter(Boolean).join(", ");
}

export function describe(thread: Thread | ThreadReport): Promise<string> {
  const { id, title, provider, branch, cwd, mode, plan, taskKey } = thread;
  const access = plan ? `${mode}, plan` : mode;
  return fields({
    ID: id,
    Title: title,
    State: markedStateOf(thread),
    ...(thread.turn && { Turn: `${thread.turn.number}` }),
    Provider: provider,
    Mode: access,
    Branch: branch,
    ...("base" in thread && { Base: thread.base, Lines: lineCounts(thread) }),
    ...(thread.check && { Check: thread.check }),
    ...(thread.landing && { Queue: [thread.landing.state, thread.landing.reason ?? []].flat().join(": ") }),
    ...(thread.attemptId && { Attempts: thread.attemptId }),
    Folder: cwd,
    ...(taskKey && { Task: taskKey }),
    ...(thread.setup && { Setup: describeSetup(thread) }),
  });
}

function describeSetup({ id, setup, setupProblem }: Thread): string | null {
  if (setup === "needs-consent") return `needs your consent: trestle terminal setup --thread ${id}`;
  return setup === "failed" ? setupProblem : setup;
}

export const lineCounts = ({ additions, deletions }: Pick<ThreadReport, "additions" | "deletions">): string =>
  `+${additions} -${deletions}`;

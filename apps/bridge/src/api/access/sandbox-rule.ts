import type { Session } from "@trestle/protocol/access";
import { Refusal } from "@trestle/protocol/refusal";
import type { NewThread, Thread } from "@trestle/protocol/thread";
import type { Threads } from "../../records/threads/threads.ts";

// Another project has other grants, and another agent has another sign-in to read.
type Confinement = Pick<Thread, "mode" | "projectId" | "provider">;

function requireAlike({ mode, threadId }: Session, threads: Threads, other: Confinement): void {
  if (mode !== "sandboxed") return;
  const own = threads.require(threadId ?? "");
  if (other.mode === mode && other.projectId === own.projectId && other.provider === own.provider) return;
  throw new Refusal(
    "FORBIDDEN",
    "A sandboxed agent can hand work only to sandboxed threads of its own project and agent.",
  );
}

/** For what sets a thread to work. */
export function requireNoWayOut(session: Session, threads: Threads, threadId: string): void {
  requireAlike(session, threads, threads.require(threadId));
}

/** A thread that a sandboxed agent starts is sandboxed too. */
export function keptInSandbox(session: Session, threads: Threads, request: NewThread): NewThread {
  if (session.mode !== "sandboxed") return request;
  const kept = { ...request, mode: request.mode ?? session.mode };
  requireAlike(session, threads, kept);
  if (request.branch ?? request.fromBranch)
    throw new Refusal(
      "FORBIDDEN",
      "A sandboxed agent cannot choose another thread's branch. Trestle makes a new one.",
    );
  return kept;
}

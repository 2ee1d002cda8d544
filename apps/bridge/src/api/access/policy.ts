import type { Session } from "@trestle/protocol/access";
import { Refusal } from "@trestle/protocol/refusal";
import type { Terminal } from "@trestle/protocol/terminal";
import type { Thread } from "@trestle/protocol/thread";

/** What every procedure and HTTP route declares. */
export interface Requirement {
  /**
   * `session`: any role. `read`: owners and guests. `write`: owners, and agents that may write. `agent`: agents only.
   * `delegate`: as `write`, and sandboxed agents too, whom the handler has to keep within their sandbox.
   */
  access: "session" | "read" | "write" | "delegate" | "owner" | "agent";
  /**
   * What it reveals or changes, which decides whether a guest of one thread may use it. `thread`: the one that
   * `threadId` in its input names. `filtered`: many, and the handler leaves out what `maySee` denies.
   */
  concerns: "environment" | "thread" | "filtered";
}

const ROLES: Record<Requirement["access"], readonly Session["role"][]> = {
  session: ["owner", "guest", "agent"],
  read: ["owner", "guest"],
  write: ["owner", "agent"],
  delegate: ["owner", "agent"],
  owner: ["owner"],
  agent: ["agent"],
};

/** A guest of one thread. An agent has a thread too, and sees beyond it. */
export function isConfined(session: Session): boolean {
  return session.role === "guest" && session.threadId !== null;
}

export function maySee(session: Session, threadId: unknown): boolean {
  return !isConfined(session) || session.threadId === threadId;
}

/** A sign-in's screen can hold a code or a key. */
export function mayWatch(session: Session, { threadId, purpose }: Terminal): boolean {
  return maySee(session, threadId) && (purpose !== "sign-in" || session.role === "owner");
}

/** A thread's own agent runs as the user, and an outside agent with full access can start one that does. */
export function maySeeIgnoredFiles({ role, mode }: Session): boolean {
  return role === "owner" || (role === "agent" && (mode === null || mode === "full-access"));
}

/**
 * Whether an agent may change something, as opposed to reading it. `thread` is the one that it works in, as it is
 * now. An agent that has both a thread and a mode of its own needs both to allow it.
 */
export function mayWrite(
  { mode, threadId }: Pick<Session, "mode" | "threadId">,
  thread: Thread | undefined,
): boolean {
  if (threadId === null) return mode === "full-access";
  const threadAllows = thread?.status === "active" && thread.mode === "full-access" && !thread.plan;
  return threadAllows && (mode === null || mode === "full-access");
}

/** Whether it is a sandboxed agent that may hand work to sandboxes like its own. */
export function mayDelegate({ mode }: Pick<Session, "mode">, thread: Thread | undefined): boolean {
  return mode === "sandboxed" && thread?.status === "active" && thread.mode === "sandboxed" && !thread.plan;
}

export function authorize(
  session: Session | null,
  requirement: Requirement | undefined,
  threadId: unknown,
): Session {
  if (!session || (session.expiresAt !== null && session.expiresAt <= Date.now())) {
    throw new Refusal(
      "UNAUTHORIZED",
      'The token is missing, revoked or expired. "trestle pair" makes a new link.',
    );
  }
  if (!requirement)
    throw new Refusal("FORBIDDEN", "This call declares no access level, so nobody may make it.");
  const allowed = ROLES[requirement.access];
  if (!allowed.includes(session.role)) {
    throw new Refusal(
      "FORBIDDEN",
      `This needs the ${allowed.join(" or ")} role, and this session's is ${session.role}.`,
    );
  }
  const { concerns } = requirement;
  if (concerns !== "filtered" && !maySee(session, concerns === "thread" ? threadId : null)) {
    throw new Refusal("FORBIDDEN", "This session is a guest of one thread, and can see nothing else.");
  }
  return session;
}

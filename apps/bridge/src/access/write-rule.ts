import type { Session } from "@trestle/protocol/access";
import { Refusal } from "@trestle/protocol/refusal";
import type { Threads } from "../threads/service.ts";

/** Asked at each call, since the user can change a thread's mode while its agent runs. */
export function requireWriteAccess(
  session: Pick<Session, "role" | "mode" | "threadId">,
  threads: Pick<Threads, "find">,
): void {
  if (session.role === "owner") return;
  const thread = session.threadId === null ? undefined : threads.find(session.threadId);
  if (session.role === "agent" && (session.mode ?? thread?.mode) === "full-access" && !thread?.plan) return;
  throw new Refusal(
    "FORBIDDEN",
    "This changes something, so it needs an agent with Full access that is not in Plan mode.",
  );
}

import type { Session } from "@trestle/protocol/access";
import { Refusal } from "@trestle/protocol/refusal";
import type { Threads } from "../../records/threads/threads.ts";
import { mayDelegate, mayWrite } from "./policy.ts";

/** Asked at each call, since the user can change a thread's mode while its agent runs. */
export function requireWriteAccess(
  session: Pick<Session, "role" | "mode" | "threadId">,
  threads: Pick<Threads, "find">,
  access: "write" | "delegate" = "write",
): void {
  if (session.role === "owner") return;
  if (access === "delegate" && mayDelegate(session, threads.find(session.threadId ?? ""))) return;
  if (session.role === "agent" && mayWrite(session, threads.find(session.threadId ?? ""))) return;
  throw new Refusal(
    "FORBIDDEN",
    "This changes something, so it needs an agent with Full access that is not in Plan mode.",
  );
}

import { randomUUID } from "node:crypto";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import { Message } from "@trestle/protocol/thread";
import { ZodError, z } from "zod";
import { requireWriteAccess } from "./access/write-rule.ts";
import type { Conversations } from "../agents/turns/conversations.ts";
import type { Logger } from "../platform/log.ts";
import { describeIssues } from "./http/body.ts";
import type { Threads } from "../records/threads/threads.ts";
import type { TerminalDriver } from "../agents/drivers/terminal/driver.ts";
import type { SignalLine } from "../runtime/signal-sockets.ts";

interface Dependencies {
  conversations: Conversations;
  log: Logger;
  terminalDriver: TerminalDriver;
  threads: Threads;
}

const Line = z.object({
  session_id: z.string().nullish(),
  event: z.string().default("stop"),
  text: z.string().nullish(),
});

/** PlaneAI's CLI sends these after writing to its database. Ours goes through the bridge, which knows already. */
const REFRESHES = ["session_created", "session_changed", "task_lifecycle", "task_changed"];

/** Acts on one line from a thread's socket. As in PlaneAI, a bare id or an unknown event means "stop". */
export function receiveSignal(use: Dependencies, { from, line, refuse }: SignalLine): void {
  try {
    const { session_id, event, text } = Line.parse(
      line.startsWith("{") ? JSON.parse(line) : { session_id: line },
    );
    if (REFRESHES.includes(event)) return;
    const threadId = session_id || from;
    if (event === "send_prompt") sendPrompt(use, from, threadId, text ?? "");
    else if (threadId !== from) throw new Refusal("FORBIDDEN", "An agent can report only its own activity.");
    else use.terminalDriver.signal(threadId, event === "busy" || event === "notification" ? event : "stop");
  } catch (error) {
    const reason = error instanceof ZodError ? describeIssues(error) : messageOf(error);
    use.log.warn({ threadId: from, reason }, "signal refused");
    refuse(reason);
  }
}

function sendPrompt(use: Dependencies, from: string, to: string, text: string): void {
  requireWriteAccess({ role: "agent", mode: null, threadId: from }, use.threads);
  use.conversations.send(to, Message.parse({ id: randomUUID(), text }));
}

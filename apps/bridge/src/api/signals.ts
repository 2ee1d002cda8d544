import { randomUUID } from "node:crypto";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import { Message } from "@trestle/protocol/thread";
import { ZodError, z } from "zod";
import type { TerminalDriver } from "../agents/drivers/terminal/driver.ts";
import type { Conversations } from "../agents/turns/conversations.ts";
import type { Logger } from "../platform/log.ts";
import { describeIssues } from "../platform/zod-issues.ts";
import type { Threads } from "../records/threads/threads.ts";
import type { SignalSockets } from "../runtime/signal-sockets.ts";
import { requireWriteAccess } from "./access/write-rule.ts";

const Line = z.object({
  session_id: z.string().nullish(),
  event: z.string().default("stop"),
  text: z.string().nullish(),
});

/** PlaneAI's CLI sends these after writing to its database. Ours goes through the bridge, which knows already. */
const REFRESHES = ["session_created", "session_changed", "task_lifecycle", "task_changed"];

/** Acts on the lines from threads' sockets. As in PlaneAI, a bare id or an unknown event means "stop". */
export function receiveSignals(
  sockets: SignalSockets,
  conversations: Conversations,
  driver: TerminalDriver,
  threads: Threads,
  log: Logger,
): void {
  sockets.lines.listen(({ from, line, refuse }) => {
    try {
      const { session_id, event, text } = Line.parse(
        line.startsWith("{") ? JSON.parse(line) : { session_id: line },
      );
      if (REFRESHES.includes(event)) return;
      const threadId = session_id || from;
      if (event === "send_prompt") {
        requireWriteAccess({ role: "agent", mode: null, threadId: from }, threads);
        conversations.send(threadId, Message.parse({ id: randomUUID(), text: text ?? "" }));
      } else if (threadId !== from)
        throw new Refusal("FORBIDDEN", "An agent can report only its own activity.");
      else driver.signal(threadId, event === "busy" || event === "notification" ? event : "stop");
    } catch (error) {
      const reason = error instanceof ZodError ? describeIssues(error) : messageOf(error);
      log.warn({ threadId: from, reason }, "signal refused");
      refuse(reason);
    }
  });
}

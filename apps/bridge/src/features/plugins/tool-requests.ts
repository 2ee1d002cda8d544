import { randomUUID } from "node:crypto";
import type { ApprovalOption, ToolCall } from "@trestle/protocol/transcript";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { TurnJournal } from "../../agents/turns/journal.ts";

const OPTIONS: ApprovalOption[] = [
  { id: "once", label: "Allow", kind: "allow_once" },
  { id: "no", label: "Reject", kind: "reject_once" },
];

/** Asks the user before a tool of Trestle's or a plugin's changes something for an agent that asks first. */
export class ToolRequests {
  constructor(
    private readonly conversations: Conversations,
    private readonly journal: TurnJournal,
  ) {}

  /** Resolves with whether it may run. */
  ask(threadId: string, tool: string, input: object, signal: AbortSignal): Promise<boolean> {
    const { journal } = this;
    const [id, title] = [randomUUID(), `Run ${tool}`];
    const call: ToolCall = {
      ...{ title, kind: "other", status: "pending", input: JSON.stringify(input, null, 2) },
      ...{ command: null, output: "", diffs: [], paths: [] },
    };
    const withdraw = (): void => {
      const request = journal.requests.pending(threadId).find((each) => each.id === id);
      if (request) journal.settle(request, { state: "cancelled" });
    };
    return new Promise((resolve) => {
      signal.throwIfAborted();
      journal.record(threadId, () => {
        this.conversations.runnerOf(threadId).turn.writer.endSpeech();
        const item = journal.transcripts.add(threadId, { type: "tool", call, approval: null });
        const turn = journal.threads.require(threadId).turn?.number ?? 0;
        journal.ask({ id, threadId, item, title, turn, kind: "tool", ticket: tool, options: OPTIONS });
      });
      signal.addEventListener("abort", withdraw);
      const stop = journal.settled.listen(({ request, settlement }) => {
        if (request.id !== id) return;
        const allowed = settlement.state === "approved";
        stop();
        journal.transcripts.changeTool(threadId, request.item, {
          call: { ...call, status: allowed ? "completed" : "cancelled" },
        });
        resolve(allowed);
      });
    });
  }
}

import { randomUUID } from "node:crypto";
import { Refusal } from "@trestle/protocol/refusal";
import type { ApprovalOption, ToolCall } from "@trestle/protocol/transcript";
import type { TurnJournal } from "./journal.ts";
import { modeAllows } from "./mode-rules.ts";
import type { TurnWriter } from "./turn-writer.ts";

export interface Answer {
  /** The oldest one that is waiting, if left out. */
  requestId?: string;
  choice: { optionId: string } | "approve" | "reject";
}

/** Puts an agent's requests to the user, and takes the answers back to it. */
export class Approvals {
  private readonly replies = new Map<string, (optionId: string | null) => void>();

  constructor(
    private readonly threadId: string,
    private readonly journal: TurnJournal,
    private readonly writer: TurnWriter,
  ) {}

  async ask(toolId: string, call: ToolCall, options: ApprovalOption[]): Promise<string | null> {
    const { journal, threadId } = this;
    const thread = journal.threads.require(threadId);
    const { turn } = thread;
    if (!turn || turn.state === "stopping" || thread.status !== "active") return null;
    const item = this.writer.tool(toolId, call);
    const once = options.find((option) => option.kind === "allow_once");
    if (once && modeAllows(thread, call)) return once.id;
    const id = randomUUID();
    this.writer.flush();
    journal.ask({ id, threadId, turn: turn.number, kind: "approval", title: call.title, item, options });
    return new Promise((reply) => this.replies.set(id, reply));
  }

  /** The answer is stored before the agent gets it. */
  answer({ requestId, choice }: Answer): void {
    const request = this.journal.requests
      .pending(this.threadId)
      .find(({ id }) => this.replies.has(id) && id === (requestId ?? id));
    if (!request) {
      const subject = requestId === undefined ? "Nothing is" : "That request is no longer";
      throw new Refusal("CONFLICT", `${subject} waiting for approval. It may have been answered elsewhere.`);
    }
    const option = request.options.find(({ id, kind }) => {
      if (typeof choice === "object") return id === choice.optionId;
      return kind === (choice === "approve" ? "allow_once" : "reject_once");
    });
    // Cancelling the request declines it too, for an agent that offers no way to say no.
    if (!option && choice !== "reject")
      throw new Refusal("BAD_REQUEST", "The agent does not offer that answer.");
    const optionId = option?.id ?? null;
    this.journal.settle(request, {
      state: option?.kind.startsWith("allow") ? "approved" : "rejected",
      optionId,
    });
    this.replies.get(request.id)?.(optionId);
    this.replies.delete(request.id);
  }

  /** Tells the agent that no answer will come. The turn's next step stores that. */
  abandon(): void {
    for (const reply of this.replies.values()) reply(null);
    this.replies.clear();
  }
}

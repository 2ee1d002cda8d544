import type { AttemptSummary } from "@trestle/protocol/attempts";
import { Refusal } from "@trestle/protocol/refusal";
import type { Thread } from "@trestle/protocol/thread";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TurnStore } from "../../records/turns.ts";
import type { ThreadLifecycle } from "../threads/lifecycle.ts";

export interface AttemptSet {
  id: string;
  threads: Thread[];
}

/** Threads that were given one prompt, so that the user can keep the best. */
export class Attempts {
  private readonly perSet = new KeyedQueue();

  constructor(
    private readonly lifecycle: ThreadLifecycle,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
    private readonly turns: TurnStore,
  ) {}

  require(id: string): AttemptSet {
    const threads = this.threads.listAttempts(id);
    if (threads.length > 0) return { id, threads };
    throw new Refusal("NOT_FOUND", `No attempts have the id ${id}. A thread shows its own as "attemptId".`);
  }

  summaries(id: string): AttemptSummary[] {
    return this.require(id).threads.map(({ id: threadId }) => {
      const turns = this.turns.summaries(threadId);
      const priced = turns.filter(({ cost }) => cost !== null);
      const said = this.transcripts
        .page(threadId)
        .items.flatMap(({ body }) => (body.type === "agent" && body.parent === undefined ? body.text : []));
      return {
        threadId,
        answer: said.at(-1) ?? null,
        workedMs: turns.reduce((sum, { startedAt, endedAt }) => sum + (endedAt ?? startedAt) - startedAt, 0),
        cost: priced.length > 0 ? priced.reduce((sum, { cost }) => sum + (cost ?? 0), 0) : null,
        currency: priced[0]?.currency ?? null,
      };
    });
  }

  /** Archives the others, which keeps their work. */
  pick(threadId: string): Promise<AttemptSet> {
    const { attemptId, title } = this.threads.require(threadId);
    if (!attemptId) throw new Refusal("BAD_REQUEST", `"${title}" is not one of several attempts.`);
    return this.perSet.run(attemptId, async () => {
      this.threads.requireOpen(threadId);
      const others = this.require(attemptId).threads.filter(({ id }) => id !== threadId);
      await Promise.all(others.map(({ id }) => this.lifecycle.archive(id)));
      return this.require(attemptId);
    });
  }
}

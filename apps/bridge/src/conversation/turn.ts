import { messageOf } from "@trestle/protocol/refusal";
import type { Message } from "@trestle/protocol/thread";
import type { Notice } from "@trestle/protocol/transcript";
import { settlesWithin } from "@trestle/system/deadline";
import { type Agent, AgentFailure, type Prompt } from "../providers/provider.ts";
import { explainFullDisk, writeWhenRoom } from "../storage/full-disk.ts";
import type { AgentSlot } from "./agent-slot.ts";
import { Approvals } from "./approvals.ts";
import type { Dependencies } from "./dependencies.ts";
import { promptOf } from "./prompt.ts";
import { recapOf } from "./recap.ts";
import { closeOpenItems, TurnWriter } from "./turn-writer.ts";

const CANCEL_GRACE_MS = 2500;

const INTERRUPTED: Notice = { level: "info", text: "Interrupted" };

export function adviceFor(error: unknown): Notice {
  return { level: "error", ...(error instanceof AgentFailure ? error.advice : { text: messageOf(error) }) };
}

/** Delivers the first queued message, and lasts until the agent has answered it. */
export class Turn {
  readonly writer: TurnWriter;
  readonly approvals: Approvals;
  /** `failed` means that the user has to act before the queue goes on; `deferred`, that the agent was at work. */
  readonly outcome: Promise<"done" | "deferred" | "failed">;
  /** The transcript item of the user's message. Null while that is still in the queue. */
  private firstItem: number | null = null;
  private ending: "interrupted" | "abandoned" | null = null;

  constructor(
    private readonly threadId: string,
    private readonly use: Dependencies,
    private readonly slot: AgentSlot,
    private readonly onChange: () => void,
  ) {
    const onError = (error: unknown): void =>
      use.log.error({ err: error, threadId }, "could not write the transcript");
    this.writer = new TurnWriter(use.transcripts, threadId, onError);
    this.approvals = new Approvals(this.writer, onChange);
    this.outcome = this.run();
  }

  get delivered(): boolean {
    return this.firstItem !== null;
  }

  get interrupted(): boolean {
    return this.ending !== null;
  }

  /** Asks first, and ends the process if the agent does not listen. */
  async interrupt(): Promise<void> {
    this.ending ??= "interrupted";
    if (this.delivered) this.slot.running?.cancel();
    this.approvals.cancelAll();
    if (!this.delivered || !(await settlesWithin(this.outcome, CANCEL_GRACE_MS))) await this.slot.stop();
    await this.outcome;
  }

  /** Ends the turn for a thread or a bridge that is closing. A message not yet delivered stays in the queue. */
  abandon(): Promise<void> {
    this.ending = "abandoned";
    return this.interrupt();
  }

  private async run(): Promise<"done" | "deferred" | "failed"> {
    const { checkpoints, providers, queue, threads } = this.use;
    const { provider } = threads.require(this.threadId);
    let message: Message | undefined;
    try {
      // Before the agent starts, since some take their first prompt as they do.
      if (queue.list(this.threadId).length > 0) await checkpoints.beginTurn(this.threadId);
      if (this.ending) return this.finishInterrupted();
      const agent = await this.slot.acquire();
      await agent.configure(threads.require(this.threadId));
      // A message may have come while the agent started.
      if (queue.list(this.threadId).length > 0) await checkpoints.beginTurn(this.threadId);
      if (this.ending) return this.finishInterrupted();
      // Read only now: it may have been edited or removed while the agent started.
      [message] = queue.list(this.threadId);
      if (!message) return "done";
      const prompt = promptOf(this.use.attachments, this.threadId, message);
      if (agent.resident?.accepts(prompt) === false) return "deferred";
      const { cancelled } = await this.deliver(message, prompt, agent);
      providers.noteSignIn(provider, true);
      await this.finishWhenRoom(cancelled || this.ending ? INTERRUPTED : null);
      return "done";
    } catch (error) {
      if (this.ending) return this.finishInterrupted();
      this.use.log.warn({ err: error, threadId: this.threadId }, "turn failed");
      if (error instanceof AgentFailure && error.reason === "signed-out") {
        providers.noteSignIn(provider, false);
        if (message) this.withdraw(message);
        // Agents read their credentials when they start.
        await this.slot.stop();
      }
      await this.finishWhenRoom(adviceFor(explainFullDisk(error)));
      return "failed";
    }
  }

  private async deliver(message: Message, prompt: Prompt, agent: Agent): Promise<{ cancelled: boolean }> {
    const { checkpoints, threads, transcripts, usage } = this.use;
    // An agent is given a recap until it has been sent one turn of its own.
    const remembers =
      agent.resumed || threads.internals(this.threadId).agentConversation === agent.conversation;
    const recap = remembers ? null : recapOf(transcripts.page(this.threadId).items);
    this.dequeue(message);
    threads.update(this.threadId, { agentConversation: agent.conversation });
    if (recap) {
      const text =
        "The agent could not resume its own record of this conversation, so it was given the recent messages.";
      this.writer.notice({ level: "info", text });
    }
    usage.beginTurn(this.threadId, agent.conversation);
    try {
      const result = await agent.prompt({ ...prompt, recap });
      if (result.tokens) usage.noteTokens(this.threadId, result.tokens);
      return result;
    } finally {
      await checkpoints.endTurn(this.threadId, { item: this.firstItem, text: message.text });
    }
  }

  /** One transaction, so that a crash leaves the message in the queue or in the transcript, never both. */
  private dequeue({ id, text, attachments }: Message): void {
    const { database, queue, threads, transcripts } = this.use;
    this.firstItem = database.transaction(() => {
      queue.remove(this.threadId, id);
      const item = transcripts.add(this.threadId, { type: "user", messageId: id, text, attachments });
      threads.update(this.threadId, { openTurn: item });
      return item;
    });
    this.onChange();
  }

  private withdraw(message: Message): void {
    const { database, queue, transcripts } = this.use;
    database.transaction(() => {
      queue.put(this.threadId, message);
      if (this.firstItem !== null) transcripts.replace(this.threadId, this.firstItem, { type: "withdrawn" });
    });
  }

  private finishInterrupted(): "done" {
    if (this.delivered) {
      this.finish(INTERRUPTED);
      return "done";
    }
    const [message] = this.use.queue.list(this.threadId);
    if (message && this.ending === "interrupted") {
      // Left in the queue, it would start the agent again at once.
      this.dequeue(message);
      this.finish({ level: "info", text: "Interrupted before the agent received this message" });
    }
    return "done";
  }

  /** Or a thread whose turn ended on a full disk would stay busy. */
  private finishWhenRoom(notice: Notice | null): Promise<void> {
    return writeWhenRoom(
      () => this.finish(notice),
      () => this.ending === null,
    );
  }

  private finish(notice: Notice | null): void {
    const { database, threads, transcripts } = this.use;
    this.approvals.cancelAll();
    this.writer.flush();
    database.transaction(() => {
      if (this.firstItem !== null) closeOpenItems(transcripts, this.threadId, this.firstItem);
      if (notice) transcripts.notice(this.threadId, notice);
      threads.update(this.threadId, { openTurn: null, unread: this.ending === null, updatedAt: Date.now() });
    });
  }
}

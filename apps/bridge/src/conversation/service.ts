import { AgentRefusal, type Ending } from "@trestle/protocol/plugin-agent";
import { Message, type Thread, type ThreadDetail, type ThreadSettings } from "@trestle/protocol/thread";
import { Changes } from "@trestle/system/changes";
import type { Signal } from "../terminal-agents/activity.ts";
import type { TerminalEnd } from "../terminals/service.ts";
import { type Answer, refuseNothingPending } from "./approvals.ts";
import { Conversation, FAILED, IDLE } from "./conversation.ts";
import type { Dependencies } from "./dependencies.ts";
import { promptOf } from "./prompt.ts";
import { Relay } from "./relay.ts";
import { closeOpenItems } from "./turn-writer.ts";

/** The one way in for prompts, whoever sends them. */
export class Conversations {
  /** Carries the id of a thread whose `detail` has changed. */
  readonly changes = new Changes<string>();
  private readonly live = new Map<string, Conversation | Relay>();
  private closed = false;

  constructor(private readonly use: Dependencies) {
    use.terminals.ended.listen((end) => end.purpose === "agent" && !end.closed && this.agentExited(end));
    use.handoffs.returned.listen((threadId) => {
      const conversation = this.live.get(threadId);
      if (conversation instanceof Relay) conversation.handBack();
    });
  }

  /** Throws for a message that the thread could not take. The thread need not exist yet. */
  admit(thread: Pick<Thread, "id" | "kind">, message: Message): void {
    const { attachments, providers } = this.use;
    attachments.requireUploaded(thread.id, message.attachments);
    providers.admit(thread, promptOf(attachments, thread.id, message));
  }

  /** The message is stored when this returns. Sending it again changes nothing. */
  send(threadId: string, message: Message): void {
    const { database, queue, threads } = this.use;
    this.admit(threads.requireActive(threadId), message);
    database.transaction(() => {
      if (!queue.add(threadId, message)) return;
      threads.update(threadId, { activity: "busy", unread: false, updatedAt: Date.now() });
      this.resume(threadId);
    });
  }

  /** Starts the agent if need be, and goes on with the queue after a failure. */
  resume(threadId: string): void {
    this.use.threads.requireActive(threadId);
    if (!this.closed) this.conversationOf(threadId).run();
  }

  /** For a thread whose agent is a plugin's. */
  relay(threadId: string): Relay {
    if (this.closed) throw new AgentRefusal("not_running", "Trestle is stopping.");
    const conversation = this.conversationOf(threadId);
    if (conversation instanceof Relay) return conversation;
    throw new AgentRefusal("unsupported", "This thread's agent is not a plugin's.");
  }

  async interrupt(threadId: string): Promise<void> {
    const { kind, status } = this.use.threads.require(threadId);
    if (kind === "plugin") return status === "active" ? this.relay(threadId).interrupt() : undefined;
    await this.live.get(threadId)?.interrupt();
  }

  /** Passes on what a terminal agent's hooks say. Other kinds report their activity themselves. */
  signal(threadId: string, signal: Signal): void {
    this.live.get(threadId)?.slot.running?.resident?.signal(signal);
  }

  answer(threadId: string, answer: Answer): void {
    this.use.threads.require(threadId);
    (this.live.get(threadId)?.turn ?? refuseNothingPending()).approvals.answer(answer);
  }

  configure(threadId: string, settings: ThreadSettings): void {
    this.use.threads.update(threadId, settings);
    this.live.get(threadId)?.applySettings();
  }

  editQueued(threadId: string, messageId: string, text: string): void {
    const { queue, threads } = this.use;
    const edited = Message.parse({ ...queue.require(threadId, messageId), text });
    this.admit(threads.require(threadId), edited);
    queue.put(threadId, edited);
    this.changes.notify(threadId);
  }

  removeQueued(threadId: string, messageId: string): void {
    this.use.queue.require(threadId, messageId);
    this.use.queue.remove(threadId, messageId);
    this.changes.notify(threadId);
  }

  detail(threadId: string): ThreadDetail {
    const { providers, queue, threads } = this.use;
    const conversation = this.live.get(threadId);
    const queued = queue.list(threadId);
    return {
      queue: queued,
      deliveringId: conversation?.turn?.delivered === false ? (queued[0]?.id ?? null) : null,
      agent: conversation?.slot.state ?? "stopped",
      offer: conversation?.offer ?? providers.lastOffer(threads.require(threadId).provider),
      usage: threads.internals(threadId).usage,
    };
  }

  /** Stops the agent of a thread that is no longer active. Its queue is kept. */
  async end(threadId: string, ending: Ending): Promise<void> {
    await this.live.get(threadId)?.close();
    this.live.delete(threadId);
    await this.use.providers.release(this.use.threads.require(threadId), ending);
    this.use.threads.update(threadId, { ...IDLE, unread: false });
    this.changes.notify(threadId);
  }

  /** Restoring a thread must not set an agent to work by surprise. */
  reopen(threadId: string): void {
    if (this.use.queue.list(threadId).length === 0) {
      // Its page has no composer, so no message would come to start it.
      if (this.use.threads.require(threadId).kind === "terminal") this.resume(threadId);
      return;
    }
    const text = "Messages were still queued when this thread stopped. Send or remove them.";
    this.use.transcripts.notice(threadId, { level: "warning", text });
    this.use.threads.update(threadId, FAILED);
  }

  /** Closes the turns that the last bridge died in, and goes on with their queues. */
  recover(): void {
    const { database, queue, threads, transcripts } = this.use;
    const residents = this.use.terminals
      .list()
      .filter(({ purpose, state }) => purpose === "agent" && state === "running")
      .map(({ threadId }) => threadId);
    for (const id of residents.filter((threadId) => threads.find(threadId)?.status === "active")) {
      threads.update(id, { openTurn: null });
      this.resume(id);
    }
    const unsettled = threads.listUnsettled().filter((thread) => !this.live.has(thread.id));
    for (const { id, kind, status } of unsettled) {
      database.transaction(() => {
        const { openTurn } = threads.internals(id);
        if (openTurn !== null) closeOpenItems(transcripts, id, openTurn);
        if (openTurn !== null || (kind === "plugin" && queue.list(id).length === 0))
          transcripts.notice(id, { level: "warning", text: "Interrupted: Trestle stopped during this turn" });
        threads.update(id, { ...IDLE, openTurn: null, unread: status === "active" }, { cutOff: true });
        if (status === "active" && queue.list(id).length > 0) this.resume(id);
      });
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.live.values()].map((conversation) => conversation.leave()));
  }

  private conversationOf(threadId: string): Conversation | Relay {
    const Kind = this.use.threads.require(threadId).kind === "plugin" ? Relay : Conversation;
    const conversation =
      this.live.get(threadId) ?? new Kind(threadId, this.use, () => this.changes.notify(threadId));
    this.live.set(threadId, conversation);
    return conversation;
  }

  private agentExited({ threadId, state, exitCode }: TerminalEnd): void {
    const { threads, transcripts } = this.use;
    if (threads.find(threadId)?.status !== "active") return;
    threads.update(threadId, { ...IDLE, status: "exited", openTurn: null, updatedAt: Date.now() });
    if (exitCode === 0) return;
    const stopped = state === "lost" ? "The agent's terminal was lost" : "The agent was stopped";
    const text = exitCode === null ? stopped : `The agent exited with code ${exitCode}`;
    transcripts.notice(threadId, { level: "warning", text });
  }
}

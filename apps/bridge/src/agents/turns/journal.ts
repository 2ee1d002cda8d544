import { activityOf } from "@trestle/protocol/activity";
import type { QuestionValues } from "@trestle/protocol/question";
import type { ThreadSettings } from "@trestle/protocol/thread";
import type { Approval, Notice } from "@trestle/protocol/transcript";
import { sentText } from "@trestle/protocol/transcript";
import type { Halt, Turn } from "@trestle/protocol/turn";
import { Changes } from "@trestle/system/changes";
import type { Database } from "../../platform/database.ts";
import type { EventStream } from "../../records/events.ts";
import type { MessageQueue } from "../../records/queue.ts";
import type { RequestStore, Settlement, StoredRequest } from "../../records/requests.ts";
import type { ThreadChange } from "../../records/threads/store.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { StoredTurn, TurnKey, TurnStore } from "../../records/turns.ts";
import type { UsageLedger } from "../../records/usage.ts";
import { failureOf, type Outgoing, type WorkEnd } from "../driver.ts";
import { titleFrom } from "./title.ts";

/** Stores each step of a turn in one transaction, together with the thread's activity that follows from it. */
export class TurnJournal {
  /** Carries the id of a thread whose turn, queue or agent has changed. */
  readonly changes = new Changes<string>();
  /** Tells in the transaction that stores a request. */
  readonly asked = new Changes<StoredRequest>();
  /** The ids of requests that may yet be answered for the user, and so do not need them. */
  readonly considered = new Set<string>();
  /** Tells in the transaction that stores the answer, or the cancellation. */
  readonly settled = new Changes<{ request: StoredRequest; settlement: Settlement }>();

  constructor(
    private readonly database: Database,
    private readonly events: EventStream,
    readonly queue: MessageQueue,
    readonly requests: RequestStore,
    readonly threads: Threads,
    readonly transcripts: Transcripts,
    readonly turns: TurnStore,
    readonly usage: UsageLedger,
  ) {}

  /** The only writer of a thread's activity. */
  record(threadId: string, write: () => void, change: ThreadChange = {}): void {
    const { queue, requests, threads, turns } = this;
    this.database.transaction(() => {
      write();
      const thread = threads.find(threadId);
      // Its project has been removed.
      if (!thread) return;
      const current = turns.current(threadId);
      const turn = current
        ? { number: current.number, cause: current.cause, state: current.state, startedAt: current.startedAt }
        : null;
      const next = { ...thread, ...threads.internals(threadId), ...change, turn };
      const activity = activityOf({
        ...next,
        request: requests.pending(threadId).find(({ id }) => !this.considered.has(id))?.kind,
        hasQueue: queue.first(threadId) !== undefined,
      });
      const usageLimit = next.halt === "limited" ? next.usageLimit : null;
      threads.update(threadId, { ...change, ...activity, turn, usageLimit });
    });
    this.changes.notify(threadId);
  }

  set(threadId: string, change: ThreadChange = {}): void {
    this.record(threadId, () => {}, change);
  }

  configure(threadId: string, settings: ThreadSettings): void {
    const options = { ...this.threads.require(threadId).options, ...settings.options };
    this.threads.update(threadId, { ...settings, options });
  }

  open(threadId: string, cause: Turn["cause"]): void {
    const state = cause === "message" ? "starting" : "running";
    const turn = { threadId, cause, state, firstItem: this.transcripts.nextId(threadId) } as const;
    // Messages that wait for the user go on waiting through a turn of the agent's own.
    const goesOn = cause === "message" || !this.queue.first(threadId);
    this.record(threadId, () => this.turns.open(turn), { calling: false, ...(goesOn && { halt: null }) });
  }

  enter(turn: TurnKey, state: Turn["state"]): void {
    this.record(turn.threadId, () => {
      if (state === "stopping") this.cancelRequests(turn.threadId);
      this.turns.setState(turn, state);
    });
  }

  /** Returns the message's item. A crash leaves the message in the queue or in the transcript, never in both. */
  deliver(
    turn: StoredTurn,
    { id, text, attachments, changes, ...message }: Outgoing,
    conversation?: string,
  ): number {
    const { threadId } = turn;
    const steers = (message.steers && turn.state === "running") || undefined;
    let item = 0;
    this.record(threadId, () => {
      this.queue.remove(threadId, id);
      item = this.transcripts.add(threadId, {
        type: "user",
        messageId: id,
        text,
        attachments,
        steers,
        changes,
      });
      this.turns.setMessage(turn, item);
      if (changes) this.retitle(threadId, { id, text, attachments, changes });
      if (conversation === undefined) return;
      this.usage.beginTurn(turn, conversation);
      this.threads.update(threadId, { agentConversation: conversation });
    });
    return item;
  }

  /** A title that was taken from a message must not repeat what a plugin kept from the agent. */
  private retitle(threadId: string, message: Outgoing): void {
    const isFromIt = this.threads.require(threadId).title === titleFrom(message);
    if (!isFromIt || this.threads.internals(threadId).named || message.text.startsWith("/")) return;
    this.threads.update(threadId, { title: titleFrom({ ...message, text: sentText(message) ?? "" }) });
  }

  /** Takes back a delivery that the agent did nothing with. A message that was queued returns to its place. */
  withdraw(threadId: string, item: number): void {
    const body = this.transcripts.item(threadId, item)?.body;
    if (body?.type !== "user") return;
    this.record(threadId, () => {
      this.queue.put(threadId, { id: body.messageId, text: body.text, attachments: body.attachments });
      this.transcripts.replace(threadId, item, { type: "withdrawn" });
    });
  }

  halt(threadId: string, halt: Halt, notice: Notice): void {
    const change = { halt, unread: true, updatedAt: Date.now() };
    this.record(threadId, () => this.transcripts.notice(threadId, notice), change);
  }

  ask(request: StoredRequest): void {
    this.record(request.threadId, () => {
      this.requests.add(request);
      this.show(request, { state: "pending", requestId: request.id });
      this.asked.notify(request);
    });
  }

  settle(request: StoredRequest, settlement: Settlement): void {
    this.record(request.threadId, () => this.writeSettlement(request, settlement));
  }

  /** Does nothing for a turn that has ended. `change` goes to the thread in the same step. */
  end(turn: StoredTurn, { outcome, notice, tokens, error }: WorkEnd, change: ThreadChange = {}): void {
    const { threadId, number } = turn;
    const stored = outcome === "cut-off" ? "interrupted" : outcome;
    this.database.transaction(() => {
      if (!this.turns.end(turn, stored)) return;
      this.cancelRequests(threadId);
      this.transcripts.closeFrom(threadId, turn.firstItem);
      if (notice) this.transcripts.notice(threadId, notice);
      if (tokens) this.usage.noteTokens(threadId, tokens);
      // After a cut, whatever is queued says how to go on.
      const halts = outcome === "failed" || (outcome === "cut-off" && !this.queue.first(threadId));
      const unread = outcome !== "interrupted";
      const halt = halts && { halt: outcome, ...limitOf(error) };
      this.set(threadId, { ...halt, unread, updatedAt: Date.now(), ...change });
      const thread = this.threads.find(threadId);
      if (thread) this.events.publish({ type: "turn-ended", thread, turn: number, outcome: stored });
    });
  }

  private cancelRequests(threadId: string): void {
    for (const request of this.requests.pending(threadId))
      this.writeSettlement(request, { state: "cancelled" });
  }

  private writeSettlement(request: StoredRequest, settlement: Settlement): void {
    this.requests.settle(request.id, settlement);
    this.show(request, { state: settlement.state, by: settlement.by }, settlement.values);
    this.settled.notify({ request, settlement });
  }

  private show(
    { threadId, item, options }: StoredRequest,
    progress: Omit<Approval, "options">,
    values: QuestionValues = {},
  ): void {
    const body = this.transcripts.item(threadId, item)?.body;
    if (body?.type === "question")
      this.transcripts.replace(threadId, item, { ...body, requestId: undefined, ...progress, values });
    else this.transcripts.changeTool(threadId, item, { approval: { ...progress, options } });
  }
}

function limitOf(error: unknown): ThreadChange {
  const { reason, resetsAt = null } = failureOf(error) ?? {};
  return reason === "limited" ? { halt: "limited", usageLimit: { resetsAt, goesOn: false } } : {};
}

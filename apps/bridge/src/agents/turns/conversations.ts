import { randomUUID } from "node:crypto";
import { isAtWork } from "@trestle/protocol/activity";
import type { Leaving } from "@trestle/protocol/environment";
import { AgentRefusal, type Ending } from "@trestle/protocol/plugin-agent";
import { Refusal } from "@trestle/protocol/refusal";
import { Message, type Thread, type ThreadDetail, type ThreadSettings } from "@trestle/protocol/thread";
import type { PendingRequest } from "@trestle/protocol/turn";
import type { Changes } from "@trestle/system/changes";
import type { Logger } from "../../platform/log.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import type { Errands } from "../driver.ts";
import type { AgentLauncher } from "./agent-launcher.ts";
import { awaitsMessage } from "./current-turn.ts";
import type { TurnJournal } from "./journal.ts";
import { LimitWaits } from "./limit-waits.ts";
import type { GivenAnswer } from "./requests.ts";
import { TurnRunner } from "./runner.ts";

const MOST_NEWS = 8000;
const GO_ON = "Your last turn was cut off. Check what you had done by then, and go on from there.";

/** The one way in for prompts, answers and Stop, whoever sends them. */
export class Conversations {
  /** Carries the id of a thread whose `detail` has changed. */
  readonly changes: Changes<string>;
  private readonly runners = new Map<string, TurnRunner>();
  private readonly limitWaits: LimitWaits;
  private closed = false;

  constructor(
    private readonly journal: TurnJournal,
    private readonly launcher: AgentLauncher,
    private readonly checkpoints: Checkpoints,
    private readonly log: Logger,
  ) {
    this.changes = journal.changes;
    this.limitWaits = new LimitWaits(journal.threads, (threadId) => this.retry(threadId));
  }

  /** Throws for a message that the thread could not take. The thread need not exist yet. */
  admit(thread: Pick<Thread, "id" | "kind">, message: Message): void {
    this.launcher.admit(thread, message);
  }

  /** The message is stored when this returns. Sending it again changes nothing. */
  send(threadId: string, message: Message): void {
    const { journal } = this;
    this.admit(journal.threads.requireActive(threadId), message);
    journal.record(threadId, () => {
      if (!journal.queue.add(threadId, message)) return;
      journal.threads.update(threadId, { halt: null, unread: false, updatedAt: Date.now() });
      if (!this.closed) this.runnerOf(threadId).advance();
    });
  }

  /** Starts the agent if need be, and goes on with the queue after a halt. */
  resume(threadId: string): void {
    const { waitsForSetup } = this.journal.threads.requireActive(threadId);
    this.clearHalt(threadId);
    if (!this.closed && !waitsForSetup) this.runnerOf(threadId).start();
  }

  /** The agent waits for as long as setup runs or needs consent. Any other news of it ends the wait. */
  noteSetup(threadId: string, change: Partial<Pick<Thread, "setup" | "setupProblem">>): void {
    const thread = this.journal.threads.find(threadId);
    if (!thread) return;
    const waitsForSetup =
      thread.waitsForSetup && (change.setup === "running" || change.setup === "needs-consent");
    this.journal.set(threadId, { ...change, waitsForSetup });
    if (thread.waitsForSetup && !waitsForSetup && thread.status === "active" && !thread.halt)
      this.resume(threadId);
  }

  /** So that the next message starts them afresh, with what has changed meanwhile. */
  stopIdleAgents(only?: Thread[]): void {
    for (const [id, { slot }] of this.runners)
      if (only?.some((thread) => thread.id === id) ?? true) slot.release(0);
  }

  /** An agent goes with the plugin that registered it, once its turn has ended. */
  stopWithdrawnAgents(): void {
    for (const { slot } of this.runners.values()) if (slot.isWithdrawn) slot.release();
  }

  /** As `resume`, but an agent whose turn was cut off is told to go on with it. */
  retry(threadId: string): void {
    const { halt } = this.journal.threads.require(threadId);
    if (halt === "cut-off" || (halt === "limited" && !this.journal.queue.first(threadId)))
      this.send(threadId, { id: randomUUID(), text: GO_ON, attachments: [] });
    else this.resume(threadId);
  }

  /** Whether to retry by itself once the usage limit has reset. */
  goOnAtReset(threadId: string, goesOn: boolean): void {
    const { usageLimit } = this.journal.threads.requireActive(threadId);
    if (!usageLimit?.resetsAt)
      throw new Refusal("CONFLICT", "This thread waits for no limit with a known end.");
    this.journal.set(threadId, { usageLimit: { ...usageLimit, goesOn } });
    this.limitWaits.watch(threadId);
  }

  /** Takes the thread out of Needs you, and starts nothing by itself. */
  clearHalt(threadId: string): void {
    this.journal.set(threadId, { halt: null });
  }

  stop(threadId: string, turn?: number): Promise<void> {
    return this.runnerOf(threadId).stop(turn);
  }

  /** Oldest first. */
  requests(threadId: string): PendingRequest[] {
    this.journal.threads.require(threadId);
    return this.journal.requests.pending(threadId).map(({ id, kind, title }) => ({ id, kind, title }));
  }

  answer(threadId: string, answer: GivenAnswer): void {
    if (answer.revision) this.admit(this.journal.threads.requireActive(threadId), answer.revision);
    this.runnerOf(threadId).answer(answer);
  }

  async stopBackground(threadId: string, id: string): Promise<void> {
    const { running, status } = this.runnerOf(threadId).slot;
    if (!status.background.some((work) => work.id === id && work.state === "running"))
      throw new Refusal("CONFLICT", "That has ended already, so nothing was stopped.");
    await running?.stopBackground?.(id);
  }

  /** The agent's own titles are no longer taken after this. */
  rename(threadId: string, title: string): void {
    this.journal.threads.update(threadId, { title, named: true });
    this.runners.get(threadId)?.slot.running?.rename?.(title);
  }

  configure(threadId: string, settings: ThreadSettings): void {
    this.journal.configure(threadId, settings);
    this.runners.get(threadId)?.slot.applySettings();
  }

  requireFitsMode(thread: Parameters<AgentLauncher["requireFitsMode"]>[0]): void {
    this.launcher.requireFitsMode(thread);
  }

  /** For a change that a running agent cannot take. It is stopped for that, and then goes on where it was. */
  async restartAround(threadId: string, change: () => Promise<void>): Promise<void> {
    const { journal } = this;
    const thread = journal.threads.require(threadId);
    if (thread.status !== "active") return change();
    const { takesRecap, takesTyping } = this.launcher.driverOf(thread).abilities;
    const runner = this.runnerOf(threadId);
    const wasRunning = runner.slot.state !== "stopped";
    await runner.withoutAgent(async (wasCutOff) => {
      await change();
      const message = { id: randomUUID(), text: GO_ON, attachments: [] };
      if (wasCutOff && takesRecap)
        journal.record(threadId, () => {
          journal.queue.add(threadId, message);
          journal.queue.moveToFront(threadId, message.id);
        });
    });
    if (takesTyping && wasRunning) runner.start();
    else runner.advance();
  }

  /** For what changes a conversation in a way that its agent has to be told of. */
  requireBendable(threadId: string): Thread {
    const thread = this.journal.threads.require(threadId);
    this.requireTakesRecap(thread.provider, thread.kind);
    return thread;
  }

  requireTakesRecap(provider: string, kind = this.launcher.providers.require(provider).kind): void {
    if (this.launcher.driverOf({ kind }).abilities.takesRecap) return;
    throw new Refusal(
      "CONFLICT",
      `${provider} keeps its conversation to itself. Only an ACP agent's can be rewound, forked or handed on.`,
    );
  }

  requireAtRest(threadId: string): void {
    if (this.journal.turns.current(threadId) || isAtWork(this.journal.threads.require(threadId)))
      throw new Refusal("CONFLICT", "The agent is still at work. Stop it, or wait for its turn to end.");
  }

  /** For what would leave a queued message without the conversation that it was written for. */
  requireEmptyQueue(threadId: string): void {
    this.requireAtRest(threadId);
    if (this.journal.queue.first(threadId))
      throw new Refusal("CONFLICT", "Messages are still queued. Send or remove them first.");
  }

  /** So that the next message starts it afresh. */
  async stopAgent(threadId: string): Promise<void> {
    this.requireAtRest(threadId);
    await this.runners.get(threadId)?.slot.reset();
  }

  /** Another agent goes on with the conversation, from a recap. */
  async handOn(threadId: string, provider: string): Promise<void> {
    const { journal } = this;
    if (this.requireBendable(threadId).provider === provider) return;
    this.requireTakesRecap(provider);
    await this.stopAgent(threadId);
    this.requireAtRest(threadId);
    const text = `${this.launcher.providers.require(provider).label} goes on from here.`;
    const fresh = {
      provider,
      model: null,
      effort: null,
      options: {},
      agentConversation: null,
      forkOf: null,
      usage: null,
    };
    journal.record(threadId, () => journal.transcripts.notice(threadId, { level: "info", text }), {
      ...fresh,
      halt: null,
    });
    if (journal.queue.first(threadId) && journal.threads.require(threadId).status === "active")
      this.resume(threadId);
  }

  /** The agent hears this with the next message. */
  tellLater(threadId: string, text: string): void {
    const { threads } = this.journal;
    if (!this.launcher.driverOf(threads.require(threadId)).abilities.takesRecap) return;
    const earlier = threads.internals(threadId).news.replace(`${text}\n`, "");
    threads.update(threadId, { news: `${earlier}${text}\n`.slice(-MOST_NEWS) });
  }

  async errandsOf(provider: string): Promise<Errands> {
    const { kind, label } = this.launcher.providers.require(provider);
    const errands = await this.launcher.driverOf({ kind }).errands?.();
    if (errands) return errands;
    throw new Refusal("CONFLICT", `${label} is no ACP agent, and only those can do this.`);
  }

  editQueued(threadId: string, messageId: string, text: string): void {
    const { queue, threads } = this.journal;
    const edited = Message.parse({ ...queue.require(threadId, messageId), text });
    this.admit(threads.require(threadId), edited);
    queue.put(threadId, edited);
    this.changes.notify(threadId);
  }

  steerQueued(threadId: string, messageId: string): void {
    const { journal } = this;
    const message = journal.queue.require(threadId, messageId);
    journal.record(threadId, () => journal.queue.put(threadId, { ...message, steers: true }));
    this.runnerOf(threadId).advance();
  }

  removeQueued(threadId: string, messageId: string): void {
    const { journal } = this;
    journal.queue.require(threadId, messageId);
    journal.record(threadId, () => journal.queue.remove(threadId, messageId));
    this.runners.get(threadId)?.advance();
  }

  detail(threadId: string): ThreadDetail {
    const { queue, threads, turns } = this.journal;
    const slot = this.runners.get(threadId)?.slot;
    const queued = queue.list(threadId);
    return {
      queue: queued,
      deliveringId: awaitsMessage(turns.current(threadId)) ? (queued[0]?.id ?? null) : null,
      agent: slot?.state ?? "stopped",
      quota: slot?.status.quota ?? [],
      background: slot?.status.background ?? [],
      offer: slot?.status.offer ?? this.launcher.providers.lastOffer(threads.require(threadId).provider),
      usage: threads.internals(threadId).usage,
    };
  }

  runnerOf(threadId: string): TurnRunner {
    if (this.closed) throw new AgentRefusal("not_running", "Trestle is stopping.");
    const { checkpoints, journal, launcher, log, runners } = this;
    journal.threads.require(threadId);
    const runner = runners.get(threadId) ?? new TurnRunner(threadId, journal, launcher, checkpoints, log);
    runners.set(threadId, runner);
    return runner;
  }

  /** Stops the agent of a thread that is no longer active. Its queue is kept. */
  async end(threadId: string, ending: Ending): Promise<void> {
    await this.runners.get(threadId)?.close();
    this.runners.delete(threadId);
    await this.launcher.release(threadId, ending);
    this.journal.set(threadId, { halt: null, calling: false, unread: false, waitsForSetup: false });
  }

  /** Makes a thread active again. That must not set an agent to work by surprise. */
  reopen(threadId: string): void {
    const { journal } = this;
    journal.record(threadId, () => {
      journal.threads.update(threadId, { status: "active", halt: null, updatedAt: Date.now() });
      const { abilities } = this.launcher.driverOf(journal.threads.require(threadId));
      const text = "Messages were still queued when this thread stopped. Send or remove them.";
      if (journal.queue.first(threadId)) journal.halt(threadId, "restored", { level: "warning", text });
      else if (abilities.takesTyping) this.resume(threadId);
    });
  }

  /** Takes up the agents that outlived the last bridge, and ends the other turns that it left. It starts nothing. */
  async recover(): Promise<void> {
    const { threads, transcripts, turns } = this.journal;
    const found = await Promise.all(
      Object.values(this.launcher.drivers).map((driver) => driver.survivors?.() ?? []),
    );
    const survivors = new Map(found.flat().map((survivor) => [survivor.threadId, survivor]));
    const open = turns.allCurrent().filter(({ threadId }) => threads.find(threadId));
    for (const { threadId } of open) this.journal.set(threadId);
    for (const threadId of transcripts.open.threadIds())
      if (!survivors.has(threadId)) transcripts.closeBackground(threadId);
    for (const [threadId, survivor] of survivors) this.runnerOf(threadId).slot.adopt(survivor);
    for (const { threadId } of open) this.runnerOf(threadId).recover();
  }

  /** Goes on with the queues that the last bridge left. */
  resumeQueues(): void {
    this.checkpoints.recover();
    for (const { id } of this.journal.threads.listBusy()) {
      this.journal.set(id);
      this.runnerOf(id).advance();
      this.limitWaits.watch(id);
    }
  }

  async close(leaving: Leaving): Promise<void> {
    this.closed = true;
    this.limitWaits.close();
    await Promise.all([...this.runners.values()].map((runner) => runner.leave(leaving)));
  }
}

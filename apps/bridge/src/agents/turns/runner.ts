import type { Leaving } from "@trestle/protocol/environment";
import { AgentRefusal } from "@trestle/protocol/plugin-agent";
import { Refusal } from "@trestle/protocol/refusal";
import type { Message } from "@trestle/protocol/thread";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import { explainFullDisk } from "../../platform/full-disk.ts";
import type { Logger } from "../../platform/log.ts";
import type { StoredTurn } from "../../records/turns.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import {
  type Agent,
  type AgentActivity,
  adviceFor,
  cutOff,
  type Driver,
  isUnsent,
  type Outgoing,
} from "../driver.ts";
import type { AgentLauncher } from "./agent-launcher.ts";
import { AgentSlot } from "./agent-slot.ts";
import { awaitsMessage, CurrentTurn } from "./current-turn.ts";
import type { TurnJournal } from "./journal.ts";
import { recapGiven, recapOf } from "./recap.ts";
import type { GivenAnswer } from "./requests.ts";
import { Screening, verdictOn } from "./screening.ts";

/** An agent that works on for this long after Stop can be told to stop again. */
const STOP_PATIENCE_MS = 10_000;

type NextMessage = () => Outgoing | undefined;

/** Takes one thread's messages to its agent, whatever its kind, and stops that agent when asked. */
export class TurnRunner {
  readonly slot: AgentSlot;
  readonly turn: CurrentTurn;
  /** Starts and deliveries, one at a time. */
  private readonly steps = new KeyedQueue();
  private readonly screening: Screening;
  private closed = false;

  constructor(
    private readonly threadId: string,
    private readonly journal: TurnJournal,
    private readonly launcher: AgentLauncher,
    private readonly checkpoints: Checkpoints,
    private readonly log: Logger,
  ) {
    this.turn = new CurrentTurn(threadId, journal, checkpoints, () => this.driver, log);
    this.screening = new Screening(launcher.hooks, () => journal.threads.require(threadId));
    this.turn.ended.listen(() => this.advance());
    const { writer, requests } = this.turn;
    this.slot = new AgentSlot(threadId, launcher, journal, {
      work: writer,
      activity: (activity) => this.hear(activity),
      checkpointed: () => this.turn.checkpointed(),
      request: (request) => requests.ask(request),
      withdrawn: (ticket, state) => requests.withdraw(ticket, state),
      steered: (message) => {
        const { stored } = this.turn;
        writer.endSpeech();
        if (stored) journal.deliver(stored, message);
      },
      unread: (messageId) => {
        const item = journal.transcripts
          .items(threadId, this.turn.stored?.firstItem ?? 0)
          .findLast(({ body }) => body.type === "user" && body.messageId === messageId);
        if (item) journal.withdraw(threadId, item.id);
      },
    });
  }

  /** Goes on with the queue. */
  advance(): void {
    void this.inOrder(() => this.deliverQueue());
    this.turnFor(this.queued());
  }

  /** Starts the agent even if nothing is queued. */
  start(): void {
    if (this.queued()) this.advance();
    else void this.inOrder(() => this.readyAgent());
  }

  /** Runs `work` after all that has been asked for so far. Its failure halts the queue, and is told in the transcript. */
  async inOrder(work: () => Promise<unknown>): Promise<void> {
    await this.step(work, "report").catch(() => {});
  }

  /** Runs `work` once the agent is running and has been given the queue. A failure is the caller's to show. */
  withAgent<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.step(async () => {
      await this.deliverQueue();
      return (await this.readyAgent()) ? work() : this.refuseEnded();
    });
  }

  /** For a sender who keeps the message until the agent has taken it. So a refusal leaves nothing behind. */
  deliverNow(message: Message): Promise<void> {
    return this.withAgent(async () => {
      this.launcher.admit(this.journal.threads.require(this.threadId), message);
      if (!(await this.deliver(() => message, "withdraw"))) this.refuseEnded();
    });
  }

  /** With a number, it stops that turn or nothing. */
  async stop(number?: number): Promise<void> {
    this.requireTurn(number);
    // Such an agent has its messages at once, and Stop must not overtake them.
    if (this.isActive && this.driver.abilities.queuesForItself) await this.withAgent(async () => {});
    const turn = this.requireTurn(number);
    if (turn && awaitsMessage(turn)) return this.stopBeforeDelivery(turn);
    await this.interrupt(turn);
  }

  /** Runs `change` with the agent stopped, and with no delivery in between. */
  withoutAgent(change: (wasCutOff: boolean) => Promise<void>): Promise<void> {
    return this.step(async () => {
      const { open } = this.turn;
      const isAtWork = open?.state === "running";
      if (isAtWork) await this.interrupt(open);
      await this.slot.reset();
      await this.turn.settled();
      await change(isAtWork);
    });
  }

  /** A plan that is turned down ends its turn, so that the agent waits to hear what the user wants instead. */
  answer(answer: GivenAnswer): void {
    const { open } = this.turn;
    if (this.turn.requests.answer(this.slot.running, answer) && open)
      void this.inOrder(() => this.interruptIfOpen(open));
  }

  /** For a thread that is no longer active. A message not yet delivered stays in the queue. */
  async close(): Promise<void> {
    this.closed = true;
    this.screening.abandon();
    await this.turn.letGo(this.slot.stop());
    await this.steps.drained();
    const { open } = this.turn;
    if (open) await this.turn.finish(open, { outcome: "interrupted" });
  }

  /** For a bridge that is stopping. The next one takes up the turn, or says that it was cut off. */
  async leave(leaving: Leaving): Promise<void> {
    const outlives = this.slot.state !== "stopped" && this.driver.abilities.outlives.includes(leaving);
    if (outlives) await this.steps.drained();
    this.closed = true;
    this.screening.abandon();
    await this.turn.letGo(outlives ? this.slot.leave() : this.slot.stop());
    // Now, so that what the user edits while the bridge is down is no part of it.
    const { open } = this.turn;
    if (open && !outlives) await this.checkpoints.endTurn(open);
  }

  /** Settles the turn that the last bridge left open. An agent that has outlived it must be in the slot already. */
  recover(): void {
    const { journal, threadId } = this;
    const { open } = this.turn;
    const agent = this.slot.running;
    if (!open) return;
    const last =
      agent?.hasTaken &&
      journal.transcripts.items(threadId, open.firstItem).findLast(({ body }) => body.type === "user");
    const untaken = last?.body.type === "user" && !agent?.hasTaken?.(last.body.messageId);
    if (untaken) journal.withdraw(threadId, last.id);
    if (awaitsMessage(open) || (untaken && open.state === "starting")) this.turn.drop(open);
    else if (agent) journal.enter(open, "running");
    else journal.end(open, cutOff("Trestle stopped"));
  }

  private get driver(): Driver {
    return this.launcher.driverOf(this.journal.threads.require(this.threadId));
  }

  private get isActive(): boolean {
    return !this.closed && this.journal.threads.find(this.threadId)?.status === "active";
  }

  private queued(): Message | undefined {
    if (!this.isActive) return undefined;
    const { halt, waitsForSetup } = this.journal.threads.require(this.threadId);
    return halt || waitsForSetup ? undefined : this.journal.queue.first(this.threadId);
  }

  private hear(activity: AgentActivity): void {
    if (!this.isActive) return;
    this.turn.hear(activity);
    if (this.queued()) this.advance();
    if (!activity.exited) return;
    void this.steps.run("", () => this.slot.stop().then(() => this.launcher.release(this.threadId, "exit")));
  }

  private step<Result>(work: () => Promise<Result>, onFailure?: "report"): Promise<Result> {
    return this.steps.run("", async () => {
      if (!this.isActive) this.refuseEnded();
      let failure: unknown;
      try {
        return await work();
      } catch (error) {
        // Whoever asked, a message that is still queued now waits for the user.
        if (onFailure === "report" || this.queued()) failure = explainFullDisk(error);
        throw error;
      } finally {
        await this.turn.whenRoom(() => this.isActive && this.afterStep(failure));
      }
    });
  }

  private afterStep(failure: unknown): void {
    if (failure) {
      this.log.warn({ err: failure, threadId: this.threadId }, "turn failed");
      this.journal.halt(this.threadId, "failed", adviceFor(failure));
    }
    const { open } = this.turn;
    if (open?.state === "starting" && !(open.messageItem === null && this.queued())) this.turn.drop(open);
    this.turn.followAgent();
    if (!this.turn.stored) this.slot.release();
  }

  private async deliverQueue(): Promise<void> {
    do await this.steer();
    while (await this.deliver(() => this.queued(), "keep"));
  }

  /** A message that steers stays queued until the agent has it, and goes first if the turn ends before that. */
  private async steer(): Promise<void> {
    const { journal, threadId } = this;
    const { open } = this.turn;
    const message = this.queued() && journal.queue.list(threadId).find(({ steers }) => steers);
    if (!message || !open || open.state === "starting") return;
    journal.record(threadId, () => journal.queue.moveToFront(threadId, message.id));
    if (open.state === "stopping") return;
    await this.screening.run(message);
    const screened = this.screening.resultFor(this.queued());
    if (screened?.id !== message.id || this.turn.open?.number !== open.number) return;
    if (await this.holdBack(open, screened)) return;
    if (!(await this.slot.running?.steer?.(this.launcher.promptOf(threadId, screened))))
      await this.interruptIfOpen(open);
  }

  private async interruptIfOpen({ number }: StoredTurn): Promise<void> {
    if (this.turn.open?.number === number) await this.interrupt(this.turn.open);
  }

  private async interrupt(turn: StoredTurn | undefined): Promise<void> {
    // A second Ctrl+C would end many a terminal agent.
    if (turn?.state === "stopping") return;
    // First, since an agent can come to rest at once.
    try {
      if (turn) this.journal.enter(turn, "stopping");
      if (turn) setTimeout(() => this.giveUpStopping(turn), STOP_PATIENCE_MS).unref();
    } finally {
      // On a full disk too.
      await this.slot.running?.cancel();
    }
    await this.turn.settled();
  }

  /** The turn that a message would go into now, which this opens if there is none. */
  private turnFor(message: Message | undefined): StoredTurn | undefined {
    if (!message || !this.isActive) return undefined;
    const accepted = this.slot.running?.accepts(this.launcher.promptOf(this.threadId, message)) ?? true;
    if (accepted && !this.turn.stored) this.journal.open(this.threadId, "message");
    const { open } = this.turn;
    return (accepted && this.driver.abilities.sharesTurns) || awaitsMessage(open) ? open : undefined;
  }

  /** Resolves with false if there is no message, or if it has to wait. It can be edited or removed until the last. */
  private async deliver(next: NextMessage, ifRefused: "keep" | "withdraw"): Promise<boolean> {
    const { journal, threadId } = this;
    await this.turn.settled();
    const turn = this.turnFor(next());
    if (!turn) return false;
    const isOpen = (): boolean => this.isActive && this.turn.open?.number === turn.number;
    // Before the agent starts, since some take their first prompt as they do.
    await Promise.all([this.turn.beginCheckpoint(turn), this.screening.run(next())]);
    const screened = (): Outgoing | undefined => this.screening.resultFor(next());
    const verdict = verdictOn(screened());
    if (verdict?.isBlocked && ifRefused === "withdraw") throw new Refusal("CONFLICT", verdict.text);
    if (isOpen() && (await this.holdBack(turn, screened()))) return true;
    const agent = isOpen() && (await this.readyAgent(screened));
    // It may have been edited meanwhile.
    if (!agent || !isOpen() || (next() && !screened())) return this.deliver(next, ifRefused);
    const message = screened();
    const prompt = message && this.launcher.promptOf(threadId, message);
    if (!prompt || !agent.accepts(prompt)) return false;

    // An agent is given a recap until it has been sent one turn of its own.
    const { agentConversation, news } = journal.threads.internals(threadId);
    const recap =
      agent.resumed || agentConversation === agent.conversation
        ? null
        : recapOf(journal.transcripts, threadId);
    // An agent knows its own commands only at the very start of a prompt.
    const isCommand = prompt.text.startsWith("/");
    const told = isCommand ? "" : news;
    const takesInstructions = !isCommand && this.driver.abilities.takesRecap;
    const instructions = takesInstructions
      ? this.screening.takeInstructions(agentConversation !== agent.conversation)
      : undefined;
    this.turn.writer.endSpeech();
    const item = journal.deliver(turn, message, agent.conversation);
    if (recap) this.turn.writer.notice(recapGiven(agentConversation !== null));
    if (instructions) this.turn.writer.notice(instructions);
    await agent
      .prompt({
        ...prompt,
        recap: [instructions?.detail, told.trim(), recap].filter(Boolean).join("\n\n") || null,
      })
      .catch((error: unknown) => {
        if (ifRefused === "keep" && !isUnsent(error))
          throw new Error(`The message was not delivered. ${adviceFor(error).text}`, { cause: error });
        journal.withdraw(threadId, item);
        throw error;
      });
    await this.turn.whenRoom(() => {
      if (told)
        journal.threads.update(threadId, {
          news: journal.threads.internals(threadId).news.slice(told.length),
        });
      if (this.turn.open?.state === "starting") journal.enter(turn, "running");
    });
    if (this.isActive) this.turn.followAgent();
    return true;
  }

  /** Says whether a plugin keeps the message from the agent. A blocked one ends the turn that was opened for it. */
  private async holdBack(turn: StoredTurn, message: Outgoing | undefined): Promise<boolean> {
    const { journal, threadId } = this;
    const verdict = verdictOn(message);
    if (!message || !verdict) return false;
    const { isBlocked, ...notice } = verdict;
    const isItsTurn = awaitsMessage(this.turn.open);
    this.turn.writer.endSpeech();
    journal.record(threadId, () => {
      if (isItsTurn && !isBlocked) this.turn.drop(turn);
      journal.deliver(turn, { ...message, steers: false });
      if (!isItsTurn || !isBlocked) journal.transcripts.notice(threadId, notice);
    });
    if (isItsTurn && isBlocked)
      await this.turn.finish(this.turn.open ?? turn, { outcome: "interrupted", notice });
    return true;
  }

  /** Null if it was stopped as it started. */
  private async readyAgent(opening?: NextMessage): Promise<Agent | null> {
    const agent = await this.slot.acquire(opening);
    await agent?.configure?.(this.journal.threads.require(this.threadId));
    return agent;
  }

  private requireTurn(number: number | undefined): StoredTurn | undefined {
    const { open } = this.turn;
    if (number === undefined || open?.number === number) return open;
    throw new Refusal("CONFLICT", `Turn ${number} is not running, so nothing was stopped.`);
  }

  private async stopBeforeDelivery(turn: StoredTurn): Promise<void> {
    const message = this.queued();
    this.screening.abandon();
    // Left in the queue, it would start the agent again at once.
    if (message) this.journal.deliver(turn, this.screening.stopped(message));
    const notice = { level: "info", text: "Interrupted before the agent received this message" } as const;
    await Promise.all([
      this.slot.state === "starting" && this.slot.stop(),
      this.turn.finish(this.turn.open ?? turn, { outcome: "interrupted", notice }),
    ]);
  }

  private giveUpStopping(turn: StoredTurn): void {
    const open = this.isActive ? this.turn.open : undefined;
    if (open?.number === turn.number && open.state === "stopping") this.journal.enter(turn, "running");
  }

  private refuseEnded(): never {
    const { status, title } = this.journal.threads.require(this.threadId);
    const message =
      status === "active" ? "The agent has stopped." : `"${title}" is ${status}. Restore it first.`;
    throw new AgentRefusal("not_running", message, true);
  }
}

import { randomUUID } from "node:crypto";
import { AgentRefusal } from "@trestle/protocol/plugin-agent";
import type { Message, Thread } from "@trestle/protocol/thread";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import {
  type Agent,
  AT_REST,
  type Autonomous,
  listenerFor,
  type OwnActivity,
} from "../providers/provider.ts";
import { AgentSlot } from "./agent-slot.ts";
import { type ActivityState, BUSY, CALLING, FAILED, IDLE } from "./conversation.ts";
import type { Dependencies } from "./dependencies.ts";
import { promptOf } from "./prompt.ts";
import { adviceFor } from "./turn.ts";

/** An agent takes a message before it says that it is busy. Whoever waits for its turn must not see that gap. */
const BUSY_EXPECTED_MS = 1500;

/**
 * A thread's conversation with an autonomous agent. It has no turns of its own: each message is passed on at once,
 * in order, and the agent says when it is at work.
 */
export class Relay {
  readonly slot: AgentSlot;
  readonly turn = null;
  readonly offer = null;
  private readonly steps = new KeyedQueue();
  private own = AT_REST;
  private expectingBusy: NodeJS.Timeout | undefined;
  /** How often the agent has said that it is at work. */
  private workReports = 0;
  /** The message that its present work began with, which names the checkpoint. */
  private prompted: { item: number; text: string } | undefined;
  private passingOn = false;
  private failed = false;
  private closed = false;

  constructor(
    private readonly threadId: string,
    private readonly use: Dependencies,
    private readonly onChange: () => void,
  ) {
    this.slot = new AgentSlot(
      threadId,
      use,
      listenerFor((own) => this.hear(own)),
      onChange,
    );
  }

  /** Starts the agent, and passes on what is queued. A failure goes in the transcript. */
  run(): void {
    this.failed = false;
    this.inBackground(() => this.ready());
  }

  /** For a page that is about to show the agent's frame. */
  async open(): Promise<void> {
    await this.step(() => this.ready());
  }

  /** For the agent's own frame, which keeps the text until this resolves. So a refusal leaves nothing queued. */
  async send(text: string): Promise<void> {
    if (text.trim() === "") throw new AgentRefusal("plugin_error", "The message is empty.");
    const admit = (): void => this.use.providers.admit(this.thread, { text, attachments: [], recap: null });
    admit();
    await this.step(async () => {
      const agent = await this.ready();
      admit();
      await this.use.checkpoints.beginTurn(this.threadId);
      await this.deliver(agent, { id: randomUUID(), text, attachments: [] }, "frame");
    });
  }

  interrupt(): Promise<void> {
    return this.step(async () => controlsOf(await this.ready()).interrupt());
  }

  handOff(): Promise<void> {
    const { handoffs, providers } = this.use;
    return this.step(async () => {
      if (handoffs.find(this.threadId)) return;
      const controls = controlsOf(await this.ready());
      const { label } = providers.require(this.thread.provider);
      const argv = await controls.handOff();
      await handoffs.open(this.threadId, argv, label).catch(async (error: unknown) => {
        await controls.handBack();
        throw error;
      });
    });
  }

  /** An agent that is not running hears of it as it resumes. */
  handBack(): void {
    this.inBackground(async () => {
      await this.slot.running?.autonomous?.handBack();
      if (this.waiting) await this.ready();
    });
  }

  /** Resolves once all that has been asked for so far is done. */
  settled(): Promise<void> {
    return this.steps.drained();
  }

  /** It is given its settings as it starts or resumes. */
  applySettings(): void {}

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.expectingBusy);
    await this.slot.stop();
    await this.steps.drained();
  }

  /** Its plugin stops next, which ends any request in flight. The next bridge settles what was busy. */
  async leave(): Promise<void> {
    void this.close();
  }

  private get thread(): Thread {
    return this.use.threads.require(this.threadId);
  }

  /** The queued message that is next, if it can be passed on. */
  private get waiting(): Message | undefined {
    return this.use.handoffs.find(this.threadId) ? undefined : this.use.queue.list(this.threadId)[0];
  }

  private step<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.steps.run("", async () => {
      try {
        this.requireActive();
        return await work();
      } catch (error) {
        // What is still queued waits for the user, and must not show as work.
        this.failed ||= this.waiting !== undefined;
        throw error;
      } finally {
        this.publish();
      }
    });
  }

  /** For a thread that has ended meanwhile, there is nothing to do or to report. */
  private inBackground(work: () => Promise<unknown>): void {
    this.step(() => work().catch((error: unknown) => this.fail(error))).catch(() => {});
  }

  private requireActive(): void {
    const { status, title } = this.thread;
    if (status === "active" && !this.closed) return;
    const message =
      status === "active" ? "Trestle is stopping." : `"${title}" is ${status}. Restore it first.`;
    throw new AgentRefusal("not_running", message, true);
  }

  /** Resolves with an agent that has been given all that was queued. */
  private async ready(): Promise<Agent> {
    for (;;) {
      // Before the agent starts, since it takes its first prompt as it does.
      if (this.waiting) await this.use.checkpoints.beginTurn(this.threadId);
      this.requireActive();
      const reports = this.workReports;
      const agent = this.slot.running ?? (await this.start());
      const message = this.waiting;
      if (!message) return agent;
      this.failed = false;
      await this.deliver(agent, message, "queue", reports).catch((error: unknown) => {
        if (isUnsent(error)) throw error;
        this.fail(error, "The message was not delivered. ");
      });
    }
  }

  private async start(): Promise<Agent> {
    const agent = await this.slot.acquire().catch((error: unknown) => {
      this.own = AT_REST;
      throw error;
    });
    this.failed = false;
    this.use.threads.update(this.threadId, { agentConversation: agent.conversation });
    void agent.ended.then(() => this.agentGone());
    return agent;
  }

  /** A message leaves the queue before it is sent, so that a crash can never send it twice. */
  private async deliver(
    agent: Agent,
    message: Message,
    from: "frame" | "queue",
    reports = this.workReports,
  ): Promise<void> {
    const { attachments, database, queue, threads, transcripts } = this.use;
    const { threadId } = this;
    const { id: messageId, text } = message;
    const item = database.transaction(() => {
      queue.remove(threadId, messageId);
      return transcripts.add(threadId, { type: "user", messageId, text, attachments: message.attachments });
    });
    this.prompted ??= { item, text };
    this.passingOn = from === "queue";
    try {
      await agent.prompt(promptOf(attachments, threadId, message));
      if (from === "frame") this.failed = false;
      threads.update(threadId, { updatedAt: Date.now() });
      if (reports === this.workReports && !this.own.working) this.expectBusy();
    } catch (error) {
      if (this.prompted?.item === item) this.prompted = undefined;
      if (from === "queue" && isUnsent(error)) queue.put(threadId, message);
      if (from === "frame" || isUnsent(error)) transcripts.replace(threadId, item, { type: "withdrawn" });
      throw error;
    } finally {
      this.passingOn = false;
    }
  }

  private expectBusy(): void {
    clearTimeout(this.expectingBusy);
    this.expectingBusy = setTimeout(() => {
      this.expectingBusy = undefined;
      this.publish();
    }, BUSY_EXPECTED_MS);
  }

  private hear(own: OwnActivity): void {
    if (this.closed || this.use.threads.find(this.threadId)?.status !== "active") return;
    const finished = this.own.working && !own.working;
    this.own = own;
    if (own.working || own.attention) {
      this.workReports++;
      this.failed = false;
      this.stopExpecting();
    }
    if (finished) this.use.threads.update(this.threadId, { unread: true, updatedAt: Date.now() });
    if (own.exited) this.exit();
    this.publish();
  }

  private exit(): void {
    const { log, providers, threads } = this.use;
    threads.update(this.threadId, { ...IDLE, status: "exited", updatedAt: Date.now() });
    this.steps
      .run("", async () => {
        await this.slot.stop();
        await providers.release(this.thread, "exit");
      })
      .catch((error: unknown) =>
        log.error({ err: error, threadId: this.threadId }, "could not stop an agent"),
      );
  }

  private agentGone(): void {
    if (this.closed) return;
    if (this.own.working) {
      const text = "Interrupted: the agent's plugin stopped during this turn";
      this.use.transcripts.notice(this.threadId, { level: "warning", text });
    }
    this.own = AT_REST;
    this.stopExpecting();
    this.publish({ cutOff: true });
  }

  private stopExpecting(): void {
    clearTimeout(this.expectingBusy);
    this.expectingBusy = undefined;
  }

  private fail(error: unknown, lead = ""): void {
    if (this.closed) return;
    const advice = adviceFor(error);
    this.failed = true;
    this.use.transcripts.notice(this.threadId, { ...advice, text: lead + advice.text });
    this.use.threads.update(this.threadId, { unread: true });
  }

  private publish({ cutOff = false } = {}): void {
    if (this.closed) return;
    const state = this.activity();
    if (state === IDLE || state === FAILED) {
      void this.use.checkpoints.endTurn(this.threadId, this.prompted);
      this.prompted = undefined;
    }
    this.use.threads.update(this.threadId, state, { cutOff });
    this.onChange();
  }

  private activity(): ActivityState {
    if (this.use.threads.find(this.threadId)?.status !== "active") return IDLE;
    if (this.own.working || this.expectingBusy) return BUSY;
    if (this.failed) return FAILED;
    if (this.passingOn || this.waiting) return BUSY;
    return this.own.attention ? CALLING : IDLE;
  }
}

const isUnsent = (error: unknown): boolean => error instanceof AgentRefusal && error.unsent;

function controlsOf({ autonomous }: Agent): Autonomous {
  if (autonomous) return autonomous;
  throw new AgentRefusal("unsupported", "This thread's agent is not a plugin's.");
}

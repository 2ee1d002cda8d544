import type { AgentOffer } from "@trestle/protocol/provider";
import type { Message, Thread, ThreadDetail } from "@trestle/protocol/thread";
import { type Agent, type AgentListener, adviceFor, type Survivor } from "../driver.ts";
import type { AgentLauncher } from "./agent-launcher.ts";
import type { TurnJournal } from "./journal.ts";

/** Holds a thread's agent and its settings. It starts it on demand, and stops it once it has been idle for a while. */
export class AgentSlot {
  running: Agent | null = null;
  offer: AgentOffer | null = null;
  private readonly listener: AgentListener;
  private starting: { done: Promise<Agent>; abort: AbortController } | null = null;
  private stopping: Promise<void> | undefined;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly threadId: string,
    private readonly launcher: AgentLauncher,
    private readonly journal: TurnJournal,
    turnListener: Omit<AgentListener, "offer" | "usage" | "leftPlanMode">,
  ) {
    this.listener = {
      ...turnListener,
      offer: (offer) => {
        this.offer = offer;
        launcher.providers.rememberOffer(this.thread.provider, offer);
        this.announce();
      },
      usage: (usage) => {
        journal.threads.update(threadId, { usage });
        if (this.thread.turn?.state !== "starting") journal.usage.noteContext(threadId, usage);
        this.announce();
      },
      leftPlanMode: () => {
        journal.threads.update(threadId, { plan: false });
        this.applySettings();
      },
    };
  }

  get state(): ThreadDetail["agent"] {
    if (this.running) return "running";
    return this.starting ? "starting" : "stopped";
  }

  /** The agent stays until `release` is called. Null if it is stopped before it has started. */
  async acquire(opening: () => Message | undefined = () => undefined): Promise<Agent | null> {
    clearTimeout(this.idleTimer);
    if (this.running) return this.running;
    const abort = new AbortController();
    this.starting = { abort, done: this.start(opening, abort.signal) };
    this.announce();
    try {
      const agent = await this.starting.done;
      return abort.signal.aborted ? null : agent;
    } catch (error) {
      if (abort.signal.aborted) return null;
      throw error;
    } finally {
      this.starting = null;
      this.announce();
    }
  }

  adopt(survivor: Survivor): void {
    this.hold(survivor.adopt(this.listener));
  }

  /** Applies the thread's settings now, to a turn in progress too. Each turn applies them again as it starts. */
  applySettings(): void {
    this.running?.configure?.(this.thread).catch((error: unknown) => {
      if (this.thread.turn?.state === "running")
        this.listener.notice({ ...adviceFor(error), level: "warning" });
    });
  }

  release(): void {
    clearTimeout(this.idleTimer);
    if (this.running && this.launcher.driverOf(this.thread).abilities.stopsWhenIdle)
      this.idleTimer = setTimeout(
        () => this.journal.turns.current(this.threadId) || this.stop(),
        this.launcher.idleMs,
      );
  }

  async stop(): Promise<void> {
    clearTimeout(this.idleTimer);
    this.starting?.abort.abort();
    if (this.starting) await this.starting.done.catch(() => {});
    if (this.running) {
      this.stopping = this.running.stop();
      this.forget(this.running);
    }
    await this.stopping;
  }

  async leave(): Promise<void> {
    this.running?.leave?.();
  }

  private get thread(): Thread {
    return this.journal.threads.require(this.threadId);
  }

  private async start(opening: () => Message | undefined, signal: AbortSignal): Promise<Agent> {
    // Two processes must never share one conversation.
    await this.stopping;
    const agent = await this.launcher.start(this.threadId, opening, { listener: this.listener, signal });
    this.hold(agent);
    if (agent.resumed) this.journal.threads.update(this.threadId, { agentConversation: agent.conversation });
    return agent;
  }

  private hold(agent: Agent): void {
    this.running = agent;
    void agent.ended.then(() => this.forget(agent));
  }

  private forget(agent: Agent): void {
    if (this.running !== agent) return;
    this.running = null;
    clearTimeout(this.idleTimer);
    this.announce();
  }

  private announce(): void {
    this.journal.changes.notify(this.threadId);
  }
}

import { LIMITS } from "@trestle/protocol/limits";
import { type Message, type Thread, type ThreadDetail, Title } from "@trestle/protocol/thread";
import { writeWhenRoom } from "../../platform/full-disk.ts";
import { type Agent, type AgentListener, type AgentStatus, adviceFor, type Survivor } from "../driver.ts";
import type { AgentLauncher } from "./agent-launcher.ts";
import type { TurnJournal } from "./journal.ts";
import { widensAccess } from "./mode-rules.ts";

const NO_STATUS: AgentStatus = { offer: null, quota: [], background: [] };
const WIDENING_UNDONE = "The agent gave itself more freedom than you had chosen, so Trestle has set it back.";

/** Holds a thread's agent and its settings. It starts it on demand, and stops it once it has been idle for a while. */
export class AgentSlot {
  running: Agent | null = null;
  status = NO_STATUS;
  private readonly listener: AgentListener;
  private starting: { done: Promise<Agent>; abort: AbortController } | null = null;
  private stopping: Promise<void> | undefined;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly threadId: string,
    private readonly launcher: AgentLauncher,
    private readonly journal: TurnJournal,
    turnListener: Omit<AgentListener, "status" | "usage" | "title" | "settings">,
  ) {
    this.listener = {
      ...turnListener,
      status: (status) => {
        this.status = { ...this.status, ...status };
        if (status.offer) launcher.providers.rememberOffer(this.thread.provider, status.offer);
        if (status.background) this.release();
        this.announce();
      },
      usage: (usage) => {
        const turn = journal.turns.current(threadId);
        journal.threads.update(threadId, { usage });
        if (turn?.cause === "agent") journal.usage.beginTurn(turn, this.running?.conversation ?? "");
        if (turn?.state !== "starting") journal.usage.noteContext(threadId, usage);
        this.announce();
      },
      title: (text) => {
        const title = Title.safeParse(text.replace(/\s+/g, " ").slice(0, LIMITS.titleCharacters)).data;
        if (!journal.threads.internals(threadId).named) journal.threads.update(threadId, { title });
      },
      settings: (given, asked) => {
        // Only the user takes a thread out of its sandbox.
        const change = this.thread.mode === "sandboxed" ? { ...given, mode: this.thread.mode } : given;
        if (asked || !widensAccess(this.thread, change)) journal.configure(threadId, change);
        else turnListener.work.notice({ level: "warning", text: WIDENING_UNDONE });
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
    // Starting it anew then says why it cannot run.
    if (this.running && this.isWithdrawn) await this.stop();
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
    this.hold(this.launcher.adopt(survivor, this.listener));
    this.release();
  }

  /** Applies the thread's settings now, to a turn in progress too. Each turn applies them again as it starts. */
  applySettings(): void {
    this.running?.configure?.(this.thread).catch((error: unknown) => {
      if (this.thread.turn?.state === "running")
        this.listener.work.notice({ ...adviceFor(error), level: "warning" });
    });
  }

  /** Starts the idle time afresh. An agent with work in the background is not idle. */
  release(idleMs: number = this.isWithdrawn ? 0 : this.launcher.idleMs): void {
    clearTimeout(this.idleTimer);
    if (this.status.background.some(({ state }) => state === "running")) return;
    if (this.running && this.launcher.driverOf(this.thread).abilities.stopsWhenIdle)
      this.idleTimer = setTimeout(() => this.journal.turns.current(this.threadId) || this.stop(), idleMs);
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

  /** Also forgets what the agent told of itself, since the next may be another. */
  async reset(): Promise<void> {
    await this.stop();
    this.status = NO_STATUS;
    this.announce();
  }

  async leave(): Promise<void> {
    clearTimeout(this.idleTimer);
    this.running?.leave?.();
  }

  get isWithdrawn(): boolean {
    return this.running !== null && this.launcher.providers.isWithdrawn(this.thread.provider);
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
    // The next bridge does it, if the disk is full.
    writeWhenRoom(
      () => this.journal.transcripts.closeBackground(this.threadId),
      () => false,
    ).catch(() => {});
    clearTimeout(this.idleTimer);
    this.announce();
  }

  private announce(): void {
    this.journal.changes.notify(this.threadId);
  }
}

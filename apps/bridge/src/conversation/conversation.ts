import type { AgentOffer } from "@trestle/protocol/provider";
import type { Thread } from "@trestle/protocol/thread";
import { type AgentListener, AT_REST } from "../providers/provider.ts";
import { AgentSlot } from "./agent-slot.ts";
import type { Dependencies } from "./dependencies.ts";
import { adviceFor, Turn } from "./turn.ts";

export type ActivityState = Pick<Thread, "activity" | "attention">;

export const IDLE: ActivityState = { activity: "idle", attention: null };
export const FAILED: ActivityState = { activity: "needs_attention", attention: "error" };
export const BUSY: ActivityState = { activity: "busy", attention: null };
const ASKING: ActivityState = { activity: "needs_attention", attention: "approval" };
export const CALLING: ActivityState = { activity: "needs_attention", attention: "input" };

/** One thread's agent at work: runs the queue, a turn at a time, and keeps the thread's activity true. */
export class Conversation {
  readonly slot: AgentSlot;
  turn: Turn | null = null;
  offer: AgentOffer | null = null;
  private draining: Promise<void> | null = null;
  private own = AT_REST;
  private failed = false;
  private closed = false;

  constructor(
    private readonly threadId: string,
    private readonly use: Dependencies,
    private readonly onChange: () => void,
  ) {
    this.slot = new AgentSlot(threadId, use, this.listener(), onChange);
  }

  /** Starts the agent, and works through the queue if anything is in it. */
  run(): void {
    if (this.closed) return;
    this.failed = false;
    // What an agent from before a restart was doing stays on record until it has been taken up.
    if (this.slot.running || this.use.terminals.find(this.threadId, "agent")?.state !== "running")
      this.publishActivity();
    // Deferred, so that the caller's transaction commits before any process starts.
    this.draining ??= Promise.resolve()
      .then(() => this.drain())
      .catch((error: unknown) => {
        this.draining = null;
        this.use.log.error({ err: error, threadId: this.threadId }, "conversation failed");
      });
  }

  /** Applies the thread's settings now, to a turn in progress too. Each turn applies them again as it starts. */
  applySettings(): void {
    this.slot.running?.configure(this.use.threads.require(this.threadId)).catch((error: unknown) => {
      if (this.turn?.delivered) this.turn.writer.notice({ ...adviceFor(error), level: "warning" });
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.turn?.abandon();
    await this.slot.stop();
    await this.draining;
  }

  /** Interrupts the turn, or what a resident agent is doing by itself. */
  async interrupt(): Promise<void> {
    const agent = this.slot.running;
    if (!agent?.resident || this.turn?.delivered) await this.turn?.interrupt();
    else if (this.own.working) agent.cancel();
  }

  /** For a bridge that is stopping: an agent in a terminal goes on without it. */
  async leave(): Promise<void> {
    if (this.use.threads.find(this.threadId)?.kind !== "terminal") return this.close();
    this.closed = true;
    await this.slot.leave();
  }

  private get active(): boolean {
    return this.use.threads.find(this.threadId)?.status === "active";
  }

  private async drain(): Promise<void> {
    try {
      // The first turn runs even with nothing queued: it starts the agent, and reports a failure to.
      while (!this.closed) {
        this.turn = new Turn(this.threadId, this.use, this.slot, () => this.publishActivity());
        this.onChange();
        const outcome = await this.turn.outcome;
        if (this.turn.delivered) this.use.threads.turnEnded(this.threadId);
        this.failed = outcome === "failed";
        if (outcome !== "done" || !this.hasQueue() || !this.active) break;
      }
    } catch (error) {
      this.failed = true;
      throw error;
    } finally {
      this.turn = null;
      this.draining = null;
      this.slot.release();
      this.publishActivity();
    }
  }

  private hasQueue(): boolean {
    return this.use.queue.list(this.threadId).length > 0;
  }

  private publishActivity(): void {
    this.use.threads.update(this.threadId, this.activity());
    this.onChange();
  }

  private activity(): ActivityState {
    if (this.use.threads.find(this.threadId)?.status === "exited") return IDLE;
    if (this.failed) return FAILED;
    if (this.own.attention) return CALLING;
    if (this.turn?.approvals.pending) return ASKING;
    return this.turn?.delivered || this.own.working || this.hasQueue() ? BUSY : IDLE;
  }

  private listener(): AgentListener {
    const { providers, threads } = this.use;
    // Outside a turn, an agent only replays history, which the transcript already has.
    const turn = (): Turn | null => (this.turn?.delivered ? this.turn : null);
    return {
      text: (kind, text, messageId) => turn()?.writer.text(kind, text, messageId),
      plan: (steps) => turn()?.writer.plan(steps),
      tool: (id, call) => turn()?.writer.tool(id, call),
      notice: (notice) => this.turn?.writer.notice(notice),
      approval: async (id, call, options) => {
        const current = turn();
        if (!current || current.interrupted) return null;
        return current.approvals.ask(threads.require(this.threadId), id, call, options);
      },
      offer: (offer) => {
        this.offer = offer;
        providers.rememberOffer(threads.require(this.threadId).provider, offer);
        this.onChange();
      },
      usage: (usage) => {
        threads.update(this.threadId, { usage });
        if (turn()) this.use.usage.noteContext(this.threadId, usage);
        this.onChange();
      },
      leftPlanMode: () => {
        threads.update(this.threadId, { plan: false });
        this.applySettings();
      },
      activity: (own) => {
        const finished = this.own.working && !own.working;
        this.own = own;
        if (this.closed) return;
        if (finished && !turn()) threads.turnEnded(this.threadId);
        if (finished && this.active && !this.failed && this.hasQueue()) return this.run();
        if (finished) threads.update(this.threadId, { unread: true, updatedAt: Date.now() });
        this.publishActivity();
      },
    };
  }
}

import { existsSync } from "node:fs";
import type { ThreadDetail } from "@trestle/protocol/thread";
import { type Agent, AgentFailure, type AgentListener } from "../providers/provider.ts";
import type { Dependencies } from "./dependencies.ts";
import { promptOf } from "./prompt.ts";

/** Holds a thread's agent process: starts it on demand, and stops it once it has been idle for a while. */
export class AgentSlot {
  private agent: Agent | null = null;
  private starting: { done: Promise<Agent>; abort: AbortController } | null = null;
  private stopping: Promise<void> | undefined;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly threadId: string,
    private readonly use: Dependencies,
    private readonly listener: AgentListener,
    private readonly onChange: () => void,
  ) {}

  get state(): ThreadDetail["agent"] {
    if (this.agent) return "running";
    return this.starting ? "starting" : "stopped";
  }

  get running(): Agent | null {
    return this.agent;
  }

  /** The agent stays until `release` is called. */
  async acquire(): Promise<Agent> {
    clearTimeout(this.idleTimer);
    if (this.agent) return this.agent;
    const abort = new AbortController();
    this.starting = { abort, done: this.start(abort.signal) };
    this.onChange();
    try {
      return await this.starting.done;
    } finally {
      this.starting = null;
      this.onChange();
    }
  }

  release(): void {
    clearTimeout(this.idleTimer);
    if (!this.agent || this.agent.resident) return;
    this.idleTimer = setTimeout(() => void this.stop(), this.use.config.current.agent_idle_minutes * 60_000);
  }

  async stop(): Promise<void> {
    clearTimeout(this.idleTimer);
    this.starting?.abort.abort();
    if (this.starting) await this.starting.done.catch(() => {});
    if (this.agent) {
      this.stopping = this.agent.stop();
      this.forget(this.agent);
    }
    await this.stopping;
  }

  /** Lets go of an agent that outlives the bridge, once a start in progress has finished. */
  async leave(): Promise<void> {
    await this.starting?.done.catch(() => {});
    this.agent?.resident?.leave();
  }

  private async start(signal: AbortSignal): Promise<Agent> {
    const { access, address, attachments, providers, queue, threads, variables } = this.use;
    // Two processes must never share one conversation.
    await this.stopping;
    const { id, cwd, provider, title, worktree } = threads.require(this.threadId);
    if (!existsSync(cwd)) {
      const fix = worktree ? "Archive and restore the thread to check out its branch again" : "Move it back";
      throw new AgentFailure("failed", {
        text: `The folder ${cwd} no longer exists. ${fix}, then try again.`,
      });
    }
    const { token, revoke } = access.lend({ role: "agent", label: title, threadId: id });
    try {
      const env = await variables.forAgent(id, token);
      const [first] = queue.list(id);
      const agent = await providers.require(provider).start({
        threadId: id,
        cwd,
        env,
        opening: first ? promptOf(attachments, id, first) : null,
        mcp: { url: `${address.localUrl}/mcp`, token },
        resume: threads.internals(id).agentConversation,
        listener: this.listener,
        signal,
      });
      this.agent = agent;
      // Its provider may have been redefined since the thread began.
      const kind = agent.resident ? "terminal" : providers.require(provider).kind;
      if (kind !== threads.require(id).kind) threads.update(id, { kind });
      void agent.ended.then(() => {
        revoke();
        this.forget(agent);
      });
      return agent;
    } catch (error) {
      revoke();
      throw error;
    }
  }

  private forget(agent: Agent): void {
    if (this.agent !== agent) return;
    this.agent = null;
    clearTimeout(this.idleTimer);
    this.onChange();
  }
}

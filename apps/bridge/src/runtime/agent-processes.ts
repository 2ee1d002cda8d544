import type { AgentCalls, AgentReport, AgentSpawn } from "@trestle/keeper/protocol";
import type { HomePaths } from "@trestle/system/home";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import { ProcessGroups } from "@trestle/system/process-groups";
import { KeeperClient } from "./keeper-client.ts";

export interface AgentProcessListener {
  report(report: AgentReport): void;
  /** Its keeper died, and the process has been ended. */
  lost(): void;
}

/** The processes of agents that talk through pipes. A keeper holds them, so that they outlive the bridge. */
export class AgentProcesses {
  readonly keeper: KeeperClient<AgentCalls, AgentReport>;
  private readonly listeners = new Map<string, AgentProcessListener>();
  private readonly held = new Set<string>();
  // One at a time, so that no process is started in a keeper that is being let go.
  private readonly steps = new KeyedQueue();

  constructor(private readonly paths: HomePaths) {
    this.keeper = new KeeperClient(paths, "agent-keeper", {
      report: (report) => this.listeners.get(report.id)?.report(report),
      lost: () => {
        const listeners = [...this.listeners.values()];
        this.listeners.clear();
        this.held.clear();
        void this.step(() => this.reapOrphans()).finally(() => {
          for (const listener of listeners) listener.lost();
        });
      },
    });
  }

  /** Gives those that the keeper still has, and ends any others that it holds. */
  claim(wanted: string[]): Promise<Set<string>> {
    return this.step(async () => {
      const isRunning = await this.keeper.connect();
      if (!isRunning) await this.reapOrphans();
      for (const id of isRunning ? await this.keeper.call("list", {}) : []) {
        if (wanted.includes(id)) this.held.add(id);
        else await this.keeper.call("release", { id });
      }
      return new Set(this.held);
    });
  }

  /** Gives its process id. */
  spawn(spawn: AgentSpawn): Promise<number> {
    return this.step(async () => {
      await this.keeper.connectOrStart(this.paths.agentProcesses);
      const { pid } = await this.keeper.call("spawn", spawn);
      this.held.add(spawn.id);
      return pid;
    });
  }

  attach(id: string, listener: AgentProcessListener): void {
    this.listeners.set(id, listener);
    if (this.held.has(id)) this.keeper.tell("attach", { id });
    else queueMicrotask(() => listener.lost());
  }

  /** Ends the process, and drops what it has said. */
  async release(id: string): Promise<void> {
    this.listeners.delete(id);
    await this.keeper.call("release", { id }).catch(() => {});
    await this.step(async () => this.held.delete(id));
  }

  /** Leaves running those that have not been released. */
  async leave(): Promise<void> {
    await this.steps.drained();
    this.keeper.disconnect();
  }

  /** An agent that ignores the end of its input outlives its keeper, and would share a conversation with the next. */
  private reapOrphans(): Promise<void> {
    return new ProcessGroups(this.paths.agentProcesses).reapLeftovers();
  }

  private step<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.steps.run("", () => work().finally(() => this.held.size === 0 && this.keeper.disconnect()));
  }
}

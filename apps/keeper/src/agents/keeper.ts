import type { Socket } from "node:net";
import type { ProcessGroups } from "@trestle/system/process-groups";
import type { AgentCalls } from "../protocol.ts";
import type { Keeper } from "../server.ts";
import { KeptAgent } from "./kept-agent.ts";

export class AgentKeeper implements Keeper {
  private readonly agents = new Map<string, KeptAgent>();

  constructor(private readonly groups: ProcessGroups) {}

  get isEmpty(): boolean {
    return this.agents.size === 0;
  }

  serve(bridge: Socket): AgentCalls {
    const { agents } = this;
    bridge.on("close", () => {
      for (const agent of agents.values()) agent.detach(bridge);
    });
    return {
      list: () => [...agents.keys()],
      spawn: (spawn) => {
        const agent = new KeptAgent(spawn, this.groups);
        agents.set(spawn.id, agent);
        return { pid: agent.pid };
      },
      attach: ({ id }) => this.require(id).attach(bridge),
      write: ({ id, number, line }) => this.require(id).write(number, line),
      acknowledge: ({ id, number }) => this.require(id).acknowledge(number),
      end: ({ id }) => this.require(id).end(),
      release: async ({ id }) => {
        const agent = agents.get(id);
        agents.delete(id);
        await agent?.release();
      },
    };
  }

  async endAll(): Promise<void> {
    await Promise.all([...this.agents.values()].map((agent) => agent.release()));
  }

  private require(id: string): KeptAgent {
    const agent = this.agents.get(id);
    if (!agent) throw new Error("This agent has ended.");
    return agent;
  }
}

import { newToken } from "../../records/sessions/access.ts";
import type { Ports } from "../../runtime/ports.ts";
import type { ThreadVariables } from "../../runtime/variables.ts";
import type { Drivers, Prelaunch, WarmAgent } from "../driver.ts";
import type { Providers } from "../providers/providers.ts";

interface SpareAgent {
  /** It opens nothing until the launcher lends it. */
  token: string;
  agent: WarmAgent;
}

/** Agents' programs that are started for threads which the user has not sent yet. */
export class SpareAgents {
  private readonly spares = new Map<string, SpareAgent>();

  constructor(
    private readonly drivers: Drivers,
    private readonly ports: Ports,
    private readonly providers: Providers,
    private readonly variables: ThreadVariables,
  ) {}

  async add(thread: Prelaunch["thread"]): Promise<void> {
    const { id, provider } = thread;
    const driver = this.drivers[this.providers.require(provider).kind];
    if (!driver.warmUp) return;
    const token = newToken();
    await this.ports.setAside(id);
    const env = await this.variables.ofAgent(id, token);
    this.spares.set(id, { token, agent: await driver.warmUp({ thread, env }) });
  }

  tokenOf(threadId: string): string | undefined {
    return this.spares.get(threadId)?.token;
  }

  /** The caller starts it. */
  take(threadId: string): WarmAgent | undefined {
    const spare = this.spares.get(threadId);
    this.spares.delete(threadId);
    return spare?.agent;
  }

  async discard(threadId: string): Promise<void> {
    this.ports.giveBack(threadId);
    await this.take(threadId)?.discard();
  }

  async close(): Promise<void> {
    await Promise.all([...this.spares.keys()].map((threadId) => this.discard(threadId)));
  }
}

import type { Threads } from "../../../records/threads/threads.ts";
import type {
  Abilities,
  Agent,
  Driver,
  Errands,
  Launch,
  Prelaunch,
  Survivor,
  WarmAgent,
} from "../../driver.ts";
import type { AcpHost } from "./launch.ts";

// An idle bridge has no use for the rest of this driver.
const load = (): Promise<typeof import("./launch.ts")> => import("./launch.ts");

/** Runs agents that speak the Agent Client Protocol, each as a process that the keeper holds. */
export class AcpDriver implements Driver {
  readonly abilities: Abilities = {
    queuesForItself: false,
    sharesTurns: true,
    keepsTranscript: false,
    stopsWhenIdle: true,
    takesTyping: false,
    takesRecap: true,
    fitsSandbox: true,
    outlives: ["restart"],
  };
  readonly ownTurnLabel = "The agent's work";

  constructor(
    private readonly threads: Threads,
    private readonly host: AcpHost,
  ) {}

  async start(launch: Launch): Promise<Agent> {
    return (await load()).startAgent(this.host, launch);
  }

  async warmUp(launch: Prelaunch): Promise<WarmAgent> {
    return (await load()).warmUp(this.host, launch);
  }

  async errands(): Promise<Errands> {
    return new (await import("./errands.ts")).AcpErrands(this.host.groups, this.host.providers);
  }

  async survivors(): Promise<Survivor[]> {
    const { host, threads } = this;
    const records = host.records.list();
    const wanted = records.filter(({ threadId }) => threads.find(threadId)?.status === "active");
    const held = await host.processes
      .claim(wanted.map(({ processId }) => processId))
      .catch((error: unknown) => {
        host.log.error({ err: error }, "could not take up the keeper's agents");
        return new Set<string>();
      });
    const survivors: Survivor[] = [];
    for (const record of records) {
      const { threadId, processId, tokenHash } = record;
      if (!held.has(processId)) {
        host.records.remove(threadId);
        continue;
      }
      const { adoptAgent } = await load();
      const { cwd } = threads.require(threadId);
      survivors.push({ threadId, tokenHash, adopt: (listener) => adoptAgent(host, record, cwd, listener) });
    }
    return survivors;
  }
}

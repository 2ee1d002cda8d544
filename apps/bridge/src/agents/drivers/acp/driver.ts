import type { ProcessGroups } from "@trestle/system/process-groups";
import type { Config } from "../../../platform/config.ts";
import type { Abilities, Agent, Driver, Launch } from "../../driver.ts";
import type { Providers } from "../../providers/providers.ts";

/** Runs agents that speak the Agent Client Protocol, each as a process of its own. */
export class AcpDriver implements Driver {
  readonly abilities: Abilities = {
    queuesForItself: false,
    keepsTranscript: false,
    stopsWhenIdle: true,
    takesTyping: false,
  };
  readonly ownTurnLabel = "The agent's work";

  constructor(
    private readonly config: Config,
    private readonly providers: Providers,
    private readonly processes: ProcessGroups,
  ) {}

  async start(launch: Launch): Promise<Agent> {
    const { provider, cwd } = launch.thread;
    const { definition, program, env } = await this.providers.commandOf(provider, launch.env);
    // The ACP library is large, and an idle bridge has no use for it.
    const { startAcpAgent } = await import("./agent.ts");
    launch.signal.throwIfAborted();
    const group = this.processes.spawn(program, definition.args ?? [], {
      cwd,
      env: { ...process.env, PWD: cwd, ...env },
    });
    return startAcpAgent(group, definition, launch, this.config.current.deadlines.agent_stop, (signedIn) =>
      this.providers.noteSignIn(provider, signedIn),
    );
  }
}

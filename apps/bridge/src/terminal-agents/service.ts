import type { Access } from "../access/service.ts";
import type { Config } from "../home/config.ts";
import type { Definition } from "../providers/presets.ts";
import type { Agent, Launch } from "../providers/provider.ts";
import type { Terminals } from "../terminals/service.ts";
import type { Threads } from "../threads/service.ts";
import { TerminalAgent } from "./agent.ts";
import { launchCommand, terminalText } from "./command.ts";

interface Dependencies {
  access: Access;
  config: Config;
  terminals: Terminals;
  threads: Threads;
}

/** Starts agents in terminals, and takes up those that an earlier bridge started. */
export class TerminalAgents {
  constructor(private readonly use: Dependencies) {}

  /** Null unless the thread's agent is still running. */
  adopt({ threadId, listener }: Launch): Agent | null {
    const terminal = this.use.terminals.find(threadId, "agent");
    if (terminal?.state !== "running") return null;
    const agent = this.agentFor(terminal.id, listener, null);
    const { activity, attention } = this.use.threads.require(threadId);
    if (activity === "busy") agent.activity.begin();
    if (attention === "input") agent.activity.attention();
    return agent;
  }

  async start(definition: Definition, launch: Launch): Promise<Agent> {
    const { access, terminals, threads } = this.use;
    const { threadId } = launch;
    const { mode, plan, title } = threads.requireActive(threadId);
    const prompt = launch.opening && terminalText(launch.opening);
    const { argv, hasPrompt } = launchCommand(definition, {
      resume: launch.resume !== null,
      autoApprove: mode === "full-access" && !plan,
      prompt,
    });
    // A stored token, since the agent outlives this bridge. It ends with the terminal.
    const session = access.createToken({ role: "agent", threadId, label: title });
    const terminal = await terminals
      .open({
        threadId,
        purpose: "agent",
        argv,
        label: definition.label,
        env: { ...launch.env, TRESTLE_TOKEN: session.token },
        replaces: terminals.find(threadId, "agent")?.id,
        sessionId: session.id,
      })
      .catch((error: unknown) => {
        access.revoke(session.id);
        throw error;
      });
    const agent = this.agentFor(terminal.id, launch.listener, hasPrompt ? prompt : null);
    threads.update(threadId, { agentConversation: agent.conversation });
    if (hasPrompt) agent.activity.begin();
    else agent.activity.start();
    return agent;
  }

  private agentFor(terminalId: string, listener: Launch["listener"], opening: string | null): TerminalAgent {
    const { config, terminals } = this.use;
    const silenceMs = (): number => config.current.terminal_silence_seconds * 1000;
    return new TerminalAgent({ terminals, terminalId, listener, opening, silenceMs });
  }
}

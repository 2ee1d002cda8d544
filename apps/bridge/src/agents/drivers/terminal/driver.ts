import type { Thread } from "@trestle/protocol/thread";
import type { Config } from "../../../platform/config.ts";
import type { Access } from "../../../records/sessions/access.ts";
import type { Threads } from "../../../records/threads/threads.ts";
import type { SignalSockets } from "../../../runtime/signal-sockets.ts";
import type { Terminals } from "../../../runtime/terminals/terminals.ts";
import type { Abilities, Agent, AgentListener, Driver, Launch, Survivor } from "../../driver.ts";
import { agentTerms, asksNothing } from "../../modes.ts";
import type { Definition } from "../../providers/definition.ts";
import type { Providers } from "../../providers/providers.ts";
import { launchCommand, terminalText, UNNAMED } from "../../providers/terminal-command.ts";
import type { Signal } from "./activity.ts";
import { TerminalAgent } from "./agent.ts";

/** Starts agents in terminals, and takes up those that an earlier bridge started. */
export class TerminalDriver implements Driver {
  readonly abilities: Abilities = {
    queuesForItself: false,
    sharesTurns: false,
    keepsTranscript: false,
    stopsWhenIdle: false,
    takesTyping: true,
    takesRecap: false,
    fitsSandbox: true,
    outlives: ["stop", "restart"],
  };
  readonly ownTurnLabel = "Work in the terminal";
  private readonly agents = new Map<string, TerminalAgent>();

  constructor(
    private readonly access: Access,
    private readonly config: Config,
    private readonly providers: Providers,
    private readonly signalSockets: SignalSockets,
    private readonly terminals: Terminals,
    private readonly threads: Threads,
  ) {}

  /** One that has ended meanwhile is among them, and says so once the keeper has been asked. */
  async survivors(): Promise<Survivor[]> {
    return this.terminals.list().flatMap(({ id, threadId, purpose, state }) => {
      const thread = this.threads.find(threadId);
      if (purpose !== "agent" || state !== "running" || thread?.status !== "active") return [];
      const adopt = (listener: AgentListener): Agent => {
        const conversation = this.threads.internals(threadId).agentConversation ?? UNNAMED;
        const agent = this.agentFor(threadId, conversation, id, listener, null);
        agent.takeUp(thread);
        // Without its hooks, its output still tells what it does.
        this.signalSockets.open(threadId).catch(() => {});
        return agent;
      };
      return { threadId, adopt };
    });
  }

  /** Passes on what an agent's hooks say. Other kinds of agent report their activity themselves. */
  signal(threadId: string, signal: Signal): void {
    this.agents.get(threadId)?.tracker.signal(signal);
  }

  async start(launch: Launch): Promise<Agent> {
    const { access, terminals } = this;
    const { id: threadId, provider, mode, plan } = launch.thread;
    const { definition, env } = await this.providers.commandOf(provider, launch.env);
    launch.signal.throwIfAborted();
    const prompt = launch.opening && terminalText(launch.opening);
    const { argv, conversation, hasPrompt, asks } = launchCommand(definition, {
      resume: launch.resume,
      isShared: this.sharesHistory(launch.thread, definition),
      autoApprove: asksNothing(mode) && !plan,
      prompt,
    });
    // A stored token, since the agent outlives this bridge. It ends with the terminal.
    const session = access.createToken(agentTerms(launch.thread));
    const terminal = await terminals
      .open({
        threadId,
        purpose: "agent",
        argv,
        label: definition.label,
        env: { ...env, TRESTLE_TOKEN: session.token },
        replaces: terminals.find(threadId, "agent")?.id,
        sessionId: session.id,
      })
      .catch((error: unknown) => {
        access.revoke(session.id);
        throw error;
      });
    const agent = this.agentFor(
      threadId,
      conversation,
      terminal.id,
      launch.listener,
      hasPrompt ? prompt : null,
    );
    if (hasPrompt) agent.tracker.begin();
    else agent.tracker.start();
    if (asks) agent.tracker.attention();
    return agent;
  }

  private sharesHistory(thread: Thread, { resumesAcrossWorktrees }: Definition): boolean {
    const place = resumesAcrossWorktrees ? "projectId" : "cwd";
    return this.threads
      .list()
      .some(
        (other) =>
          other.id !== thread.id && other.provider === thread.provider && other[place] === thread[place],
      );
  }

  private agentFor(
    threadId: string,
    conversation: string,
    terminalId: string,
    listener: AgentListener,
    opening: string | null,
  ): TerminalAgent {
    const silenceMs = (): number => this.config.current.terminal_silence_seconds * 1000;
    const agent = new TerminalAgent(conversation, this.terminals, terminalId, listener, opening, silenceMs);
    this.agents.set(threadId, agent);
    void agent.ended.then(() => this.agents.get(threadId) === agent && this.agents.delete(threadId));
    return agent;
  }
}

import type { PluginHost } from "@trestle/plugin-host/host/host";
import type { HostedPlugin } from "@trestle/plugin-host/host/hosted-plugin";
import {
  type DrivenThread,
  type PluginAgents,
  requirePromptFits,
} from "@trestle/plugin-host/model/plugin-agents";
import type { AgentRecords } from "@trestle/plugin-host/model/threads-and-tasks";
import { AgentRefusal, type Ending, splitProviderKey } from "@trestle/protocol/plugin-agent";
import { messageOf } from "@trestle/protocol/refusal";
import type { Thread } from "@trestle/protocol/thread";
import { settlesWithin } from "@trestle/system/deadline";
import type { Access } from "../../../records/sessions/access.ts";
import type { Threads } from "../../../records/threads/threads.ts";
import type { SignalSockets } from "../../../runtime/signal-sockets.ts";
import type { Abilities, Agent, Driver, Launch, Prompt } from "../../driver.ts";
import { agentTerms } from "../../modes.ts";
import { declaredBy } from "../../providers/plugin-providers.ts";
import { PluginAgent, promptText } from "./agent.ts";
import type { AgentFeeds } from "./feeds.ts";
import type { Handoffs } from "./handoffs.ts";

/** An archive waits this long for the plugin to stop its agent. The request itself waits on. */
const STOP_PATIENCE_MS = 10_000;

/** Runs agents that live in plugins' sidecars. */
export class PluginDriver implements Driver {
  readonly abilities: Abilities = {
    queuesForItself: true,
    sharesTurns: true,
    keepsTranscript: true,
    stopsWhenIdle: false,
    takesTyping: false,
    takesRecap: false,
    fitsSandbox: false,
    outlives: [],
  };
  readonly ownTurnLabel = "The agent's work";
  private readonly agents = new Map<string, PluginAgent>();

  constructor(
    private readonly access: Access,
    private readonly plugins: PluginHost,
    private readonly records: AgentRecords,
    private readonly feeds: AgentFeeds,
    private readonly handoffs: Handoffs,
    private readonly signalSockets: SignalSockets,
    private readonly threads: Threads,
  ) {}

  admit(threadId: string, prompt: Prompt): void {
    requirePromptFits(promptText(prompt));
    if (!this.handoffs.find(threadId)) return;
    throw new AgentRefusal(
      "handed_off",
      "This thread continues in a terminal. Type there, or close its tab.",
    );
  }

  /** A plugin that is off learns of it from the list of threads that it gets at its next start. */
  async release({ id, provider }: Thread, ending: Ending): Promise<void> {
    const pluginId = splitProviderKey(provider)?.pluginId ?? "";
    // No frame is left to be misled, and a plugin that has lost its count gets a way to be heard again.
    if (ending !== "exit") this.records.saveSeq(id, 0);
    if (!this.plugins.find(pluginId)) return;
    const plugin = this.plugins.require(pluginId);
    const stopping = agentsOf(plugin)
      .then((agents) => agents?.stop(id, ending))
      .catch((error: unknown) =>
        plugin.log.add("warn", `It did not stop a thread's agent: ${messageOf(error)}`),
      );
    await settlesWithin(stopping, STOP_PATIENCE_MS);
  }

  async start({ thread, env, listener, signal, resume, opening, mcp }: Launch): Promise<Agent> {
    const { id, cwd } = thread;
    const { pluginId = "", providerId = "" } = splitProviderKey(thread.provider) ?? {};
    const plugin = this.plugins.require(pluginId);
    const agents = await agentsOf(plugin, signal);
    const declared = declaredBy(plugin, providerId);
    if (!agents) throw new AgentRefusal("not_running", `${plugin.record.name} is not running.`, true);
    let revoke = (): void => {};
    const driven: DrivenThread = {
      ...{ id, providerId, cwd, env: { ...env, PLANEAI_SOCKET: this.signalSockets.shareWithPlugins(id) } },
      autoApprove: () => {
        const { mode, plan } = this.threads.require(id);
        return mode === "full-access" && !plan && declared.supports.includes("auto_approve");
      },
      handedOff: () => this.handoffs.find(id) !== undefined,
      newMcp: () => {
        revoke();
        const lent = this.access.lend(agentTerms(this.threads.require(id)));
        revoke = lent.revoke;
        return { url: mcp.url, token: lent.token };
      },
      onEvent: (event) => this.feeds.publish(id, event),
      onStatus: (status) => agent.hear(status),
    };
    const agent = new PluginAgent(agents, driven, declared, listener);
    void agent.ended.then(() => revoke());
    await agent.open(resume === null, opening, signal);
    this.agents.set(id, agent);
    void agent.ended.then(() => {
      if (this.agents.get(id) === agent) this.agents.delete(id);
      // A process that died may have recorded events that it never sent.
      this.feeds.restart(id);
    });
    return agent;
  }

  /** The thread's agent must be running. */
  async handOff(threadId: string): Promise<void> {
    const agent = this.agents.get(threadId);
    if (!agent || this.handoffs.find(threadId)) return;
    await this.handoffs
      .open(threadId, await agent.handOff(), agent.declared.label)
      .catch(async (error: unknown) => {
        await agent.handBack();
        throw error;
      });
  }

  /** An agent that is not running hears of it as it resumes. */
  async handBack(threadId: string): Promise<void> {
    await this.agents.get(threadId)?.handBack();
  }
}

/** Waits out a start, and a death that the supervisor has yet to notice. */
async function agentsOf({ supervisor }: HostedPlugin, signal?: AbortSignal): Promise<PluginAgents | null> {
  for await (const _ of supervisor.changes.follow(signal)) {
    const agents = supervisor.backend?.agents ?? null;
    if (supervisor.state !== "starting" && !agents?.life.aborted) return agents;
  }
  return null;
}

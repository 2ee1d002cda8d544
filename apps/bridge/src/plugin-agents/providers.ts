import type { PluginHost } from "@trestle/plugin-host/host";
import type { HostedPlugin } from "@trestle/plugin-host/hosted-plugin";
import { requirePromptFits } from "@trestle/plugin-host/sidecar/prompt-limit";
import type { ProviderSessions, Session } from "@trestle/plugin-host/sidecar/provider-sessions";
import type { AgentRecords } from "@trestle/plugin-host/work";
import {
  AgentRefusal,
  type DeclaredProvider,
  type Ending,
  splitProviderKey,
} from "@trestle/protocol/plugin-agent";
import type { ProviderInfo } from "@trestle/protocol/provider";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import type { Thread } from "@trestle/protocol/thread";
import { Changes } from "@trestle/system/changes";
import { settlesWithin } from "@trestle/system/deadline";
import type { Agent, Launch, Prompt, Provider } from "../providers/provider.ts";
import type { Threads } from "../threads/service.ts";
import { PluginAgent, promptText } from "./agent.ts";
import type { AgentFeeds } from "./feeds.ts";
import type { Handoffs } from "./handoffs.ts";

/** An archive waits this long for the plugin to stop its agent. The request itself waits on. */
const STOP_PATIENCE_MS = 10_000;

interface Dependencies {
  agentFeeds: AgentFeeds;
  handoffs: Handoffs;
  plugins: PluginHost;
  records: AgentRecords;
  threads: Threads;
}

/** The providers that plugins declare. */
export class PluginProviders {
  /** Tells when `list` has changed. */
  readonly changes = new Changes();
  private listed = "[]";

  constructor(private readonly use: Dependencies) {
    use.plugins.changes.listen(() => {
      const before = this.listed;
      this.listed = JSON.stringify(this.list());
      if (this.listed !== before) this.changes.notify();
    });
  }

  /** Those of the plugins that are running. */
  list(): ProviderInfo[] {
    return this.use.plugins.list().flatMap(({ id: pluginId, name, ui }) =>
      (ui?.planeai?.providers ?? []).map(({ id, label, supports }) => ({
        key: `${pluginId}:${id}`,
        label,
        kind: "plugin",
        plugin: { name, autoApprove: supports.includes("auto_approve") },
        available: true,
        custom: false,
        isDefault: false,
        commandLine: [],
        foundAt: null,
        install: null,
        signIn: null,
        signedOut: false,
        offer: null,
      })),
    );
  }

  /** Null for a key that is not of this kind. A plugin that is still starting is taken at its word. */
  require(key: string): Provider | null {
    const { pluginId, providerId } = splitProviderKey(key) ?? {};
    if (pluginId === undefined || providerId === undefined) return null;
    if (!this.use.plugins.find(pluginId)) {
      const message = `There is no provider "${key}", since no plugin "${pluginId}" is installed.`;
      throw new AgentRefusal("not_running", message, true);
    }
    const plugin = this.use.plugins.require(pluginId);
    const unread = plugin.supervisor.state === "starting" && !plugin.description;
    return {
      key,
      label: unread ? key : declaredBy(plugin, providerId).label,
      kind: "plugin",
      start: (launch) => this.start(plugin, providerId, launch),
    };
  }

  /** Throws for a prompt that no plugin's agent could take in this thread now. */
  admit(threadId: string, prompt: Prompt): void {
    requirePromptFits(promptText(prompt));
    if (!this.use.handoffs.find(threadId)) return;
    throw new AgentRefusal(
      "handed_off",
      "This thread continues in a terminal. Type there, or close its tab.",
    );
  }

  /** A plugin that is off learns of it from the list of threads that it gets at its next start. */
  async release({ id, provider }: Thread, ending: Ending): Promise<void> {
    const { plugins, records } = this.use;
    const pluginId = splitProviderKey(provider)?.pluginId ?? "";
    // No frame is left to be misled, and a plugin that has lost its count gets a way to be heard again.
    if (ending !== "exit") records.saveSeq(id, 0);
    if (!plugins.find(pluginId)) return;
    const plugin = plugins.require(pluginId);
    const stopping = sessionsOf(plugin)
      .then((sessions) => sessions?.stop(id, ending))
      .catch((error: unknown) => plugin.log.add("warn", `provider.session.stop failed: ${messageOf(error)}`));
    await settlesWithin(stopping, STOP_PATIENCE_MS);
  }

  private async start(plugin: HostedPlugin, providerId: string, launch: Launch): Promise<Agent> {
    const { agentFeeds, handoffs, threads } = this.use;
    const { threadId, cwd, env, listener, signal } = launch;
    const sessions = await sessionsOf(plugin, signal);
    const { supports } = declaredBy(plugin, providerId);
    if (!sessions) throw new AgentRefusal("not_running", `${plugin.record.name} is not running.`, true);
    const session: Session = {
      id: threadId,
      providerId,
      cwd,
      env,
      autoApprove() {
        const { mode, plan } = threads.require(threadId);
        return mode === "full-access" && !plan && supports.includes("auto_approve");
      },
      handedOff: () => handoffs.find(threadId) !== undefined,
      onEvent: (event) => agentFeeds.publish(threadId, event),
      onStatus: (status) =>
        listener.activity({
          working: status === "busy",
          attention: status === "needs_attention",
          exited: status === "exited",
        }),
    };
    const isNew = launch.resume === null;
    const opening = isNew && launch.opening ? promptText(launch.opening) : null;
    try {
      await (isNew ? sessions.start(session, opening, signal) : sessions.resume(session, signal));
    } catch (error) {
      sessions.letGo(session);
      throw error;
    }
    const agent = new PluginAgent({ sessions, session, opening, canHandOff: supports.includes("handoff") });
    // A process that died may have recorded events that it never sent.
    void agent.ended.then(() => agentFeeds.restart(threadId));
    return agent;
  }
}

function declaredBy(plugin: HostedPlugin, providerId: string): DeclaredProvider {
  let declared: DeclaredProvider[];
  try {
    declared = plugin.whileRunning().sidecar?.providers ?? [];
  } catch (error) {
    throw new AgentRefusal("not_running", messageOf(error), true);
  }
  const found = declared.find(({ id }) => id === providerId);
  if (found) return found;
  throw new Refusal("NOT_FOUND", `${plugin.record.name} has no provider "${providerId}".`);
}

/** Waits out a start, and a death that the supervisor has yet to notice. */
async function sessionsOf(
  { supervisor }: HostedPlugin,
  signal?: AbortSignal,
): Promise<ProviderSessions | null> {
  for await (const _ of supervisor.changes.follow(signal)) {
    const sessions = supervisor.backend?.sessions ?? null;
    if (supervisor.state !== "starting" && !sessions?.life.aborted) return sessions;
  }
  return null;
}

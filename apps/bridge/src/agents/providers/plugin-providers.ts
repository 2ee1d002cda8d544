import type { PluginHost } from "@trestle/plugin-host/host/host";
import type { HostedPlugin } from "@trestle/plugin-host/host/hosted-plugin";
import { AgentRefusal, type DeclaredProvider, splitProviderKey } from "@trestle/protocol/plugin-agent";
import type { ProviderInfo } from "@trestle/protocol/provider";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import { Changes } from "@trestle/system/changes";
import type { Definition } from "./definition.ts";

/** The providers that plugins declare. */
export class PluginProviders {
  /** Tells when `list` has changed. */
  readonly changes = new Changes();
  private listed = "[[],{}]";

  constructor(private readonly plugins: PluginHost) {
    plugins.changes.listen(() => {
      const before = this.listed;
      this.listed = JSON.stringify([this.list(), plugins.acpAgents()]);
      if (this.listed !== before) this.changes.notify();
    });
  }

  /** Those of the plugins that are running. */
  list(): ProviderInfo[] {
    return this.plugins.list().flatMap(({ id: pluginId, name, ui }) =>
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
        installable: false,
        signIn: null,
        signedOut: false,
        offer: null,
      })),
    );
  }

  /** The ACP agents that running plugins have registered. */
  definitions(): Definition[] {
    return Object.entries(this.plugins.acpAgents()).map(([key, { label, command, args, env }]) => ({
      ...{ key, label, command, args, env },
      kind: "acp",
      custom: false,
    }));
  }

  /** The plugin that a key would be from. Its providers are not known until it has started. */
  ownerOf(key: string): HostedPlugin | undefined {
    const id = /^([^:_]+)[:_]/.exec(key)?.[1] ?? "";
    return this.plugins.find(id) && this.plugins.require(id);
  }

  /** Null for a key that is not of this kind. A plugin that is still starting is taken at its word. */
  require(key: string): Pick<ProviderInfo, "key" | "label" | "kind"> | null {
    const { pluginId, providerId } = splitProviderKey(key) ?? {};
    if (pluginId === undefined || providerId === undefined) return null;
    if (!this.plugins.find(pluginId)) {
      const message = `There is no provider "${key}", since no plugin "${pluginId}" is installed.`;
      throw new AgentRefusal("not_running", message, true);
    }
    const plugin = this.plugins.require(pluginId);
    const unread = plugin.supervisor.state === "starting" && !plugin.description;
    return {
      key,
      label: unread ? key : declaredBy(plugin, providerId).label,
      kind: "plugin",
    };
  }
}

export function declaredBy(plugin: HostedPlugin, providerId: string): DeclaredProvider {
  let declared: DeclaredProvider[];
  try {
    declared = plugin.whileRunning().providers ?? [];
  } catch (error) {
    throw new AgentRefusal("not_running", messageOf(error), true);
  }
  const found = declared.find(({ id }) => id === providerId);
  if (found) return found;
  throw new Refusal("NOT_FOUND", `${plugin.record.name} has no provider "${providerId}".`);
}

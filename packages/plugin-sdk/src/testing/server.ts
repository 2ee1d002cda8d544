import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readResult } from "@trestle/plugin-host/model/hook-results";
import { nameOf } from "@trestle/plugin-host/model/registrations";
import type {
  Access,
  HookEvent,
  Hooks,
  PluginApi,
  PluginDefinition,
  ToolDefinition,
  TrestleEvents,
} from "../server.ts";
import type { PluginRpcMap } from "../shared.ts";
import type { WebPluginApi } from "../web.ts";
import { MemoryHost } from "./memory-host.ts";
import type { ServerOptions } from "./server-options.ts";

export interface TestServer<Rpc extends PluginRpcMap> {
  /** As an owner's web half has it. */
  rpc: WebPluginApi<Rpc>["rpc"];
  /** As a guest's has it. */
  guestRpc: WebPluginApi<Rpc>["rpc"];
  /** By its own name, as an agent with full access. */
  callTool(
    name: string,
    input?: Record<string, unknown>,
    caller?: { threadId?: string | null; signal?: AbortSignal },
  ): Promise<unknown>;
  tools(): ToolDefinition[];
  stored(): Record<string, unknown>;
  published: { channel: string; value: unknown }[];
  log: { level: string; text: string }[];
  saveSettings(settings: Record<string, unknown>): void;
  /** Resolves once the listeners of `api.trestle.on` have finished. */
  emit<Name extends keyof TrestleEvents>(name: Name, event: TrestleEvents[Name]): Promise<void>;
  /** Calls a hook as Trestle does, and checks its answer. `name` chooses among slash commands, schedules and routes. */
  callHook<Name extends keyof Hooks>(
    member: Name,
    event: HookEvent<Name>,
    name?: string,
  ): Promise<ReturnType<Hooks[Name]> | null>;
  /** Each with its options. */
  registered(): ({ member: string } & Record<string, unknown>)[];
  /** Runs its cleanups, and deletes its data folder. */
  deactivate(): Promise<void>;
}

/** Activates a server half in this process. Its `api` is the one that Trestle gives, so the same rules and limits hold. */
export async function activateServer<Rpc extends PluginRpcMap>(
  definition: PluginDefinition<Rpc>,
  options: ServerOptions = {},
): Promise<TestServer<Rpc>> {
  const dataDir = await mkdtemp(join(tmpdir(), "trestle-plugin-"));
  const host = new MemoryHost(options, dataDir);
  const deactivate = async (): Promise<void> => {
    await host.half.deactivate();
    await rm(dataDir, { recursive: true, force: true });
  };
  try {
    await definition.activate(host.half.createApi() as unknown as PluginApi<Rpc>);
    await host.half.trestle?.members.registered();
  } catch (error) {
    await deactivate();
    throw error;
  }
  const rpcWith = (access: Access): WebPluginApi<Rpc>["rpc"] =>
    ({
      invoke: (name: string, input?: unknown) => host.call({ kind: "method", name, input, access }),
      subscribe(channel: string, listener: (value: unknown) => void) {
        host.channels.on(`channel ${channel}`, listener);
        return () => void host.channels.off(`channel ${channel}`, listener);
      },
    }) as WebPluginApi<Rpc>["rpc"];
  return {
    rpc: rpcWith("write"),
    guestRpc: rpcWith("read"),
    callTool: (name, input = {}, { threadId = null, signal } = {}) =>
      host.call({ kind: "tool", name, input, threadId }, signal),
    tools: () => [...host.tools.values()] as ToolDefinition[],
    stored: () => Object.fromEntries([...host.storage].map(([key, json]) => [key, JSON.parse(json)])),
    published: host.published,
    log: host.log,
    saveSettings: (settings) => host.half.settingsSaved(settings),
    async emit(name, event) {
      if (!host.half.trestle) throw new Error('Events need the option "trestle".');
      await host.half.trestle.hear(name, event);
    },
    async callHook(member, input, name) {
      const hook = host.registrations.all.find(
        (each) => each.member === member && (name ?? nameOf(each)) === nameOf(each),
      );
      if (!hook) throw new Error(`It has registered no hook ${member} ${name ?? ""}`.trim());
      return readResult(member, await host.call({ kind: "hook", name: hook.handler, input, isBrief: false }));
    },
    registered: () => host.registrations.all.map(({ handler: _, ...options }) => options),
    deactivate,
  };
}

import type { PluginDefinition, TrestlePluginApi } from "#contract/server";
import type { Awaitable, PluginRpcMap, UntypedRpc } from "#contract/shared";

export type * from "#contract/server";
export type { JsonObject, JsonValue } from "#contract/shared";

export function definePlugin<Rpc extends PluginRpcMap = UntypedRpc>(
  definition: PluginDefinition<Rpc>,
): PluginDefinition<Rpc> {
  return definition;
}

/** For a plugin that runs only in Trestle, so that its members need no `?.`. */
export function defineTrestlePlugin<Rpc extends PluginRpcMap = UntypedRpc>(definition: {
  activate(api: TrestlePluginApi<Rpc>): Awaitable<void>;
}): PluginDefinition<Rpc> {
  return {
    activate(api) {
      if (!api.trestle) throw new Error('This plugin needs Trestle, and a "trestle" key in its manifest.');
      return definition.activate(api as TrestlePluginApi<Rpc>);
    },
  };
}

import type { PluginDefinition } from "#contract/server";
import type { PluginRpcMap, UntypedRpc } from "#contract/shared";

export type * from "#contract/server";

export function definePlugin<Rpc extends PluginRpcMap = UntypedRpc>(
  definition: PluginDefinition<Rpc>,
): PluginDefinition<Rpc> {
  return definition;
}

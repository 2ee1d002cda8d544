/** A value that survives `JSON.stringify`. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export type JsonValue = Json;
export type JsonObject = { [key: string]: Json };

/** Describes what a server half offers, so that both halves are checked against one type. */
export interface PluginRpcMap {
  methods?: Record<string, { input?: unknown; output: unknown }>;
  /** Each channel's value. */
  channels?: Record<string, unknown>;
}

/** What a plugin gets when it names no map: any method, any channel. */
export interface UntypedRpc {
  methods: Record<string, { input: unknown; output: unknown }>;
  channels: Record<string, unknown>;
}

export type MethodName<Rpc extends PluginRpcMap> = keyof Rpc["methods"] & string;
export type ChannelName<Rpc extends PluginRpcMap> = keyof Rpc["channels"] & string;

export type MethodInput<
  Rpc extends PluginRpcMap,
  Name extends MethodName<Rpc>,
> = "input" extends keyof Rpc["methods"][Name] ? Rpc["methods"][Name]["input"] : undefined;

export type MethodOutput<
  Rpc extends PluginRpcMap,
  Name extends MethodName<Rpc>,
> = Rpc["methods"][Name] extends { output: infer Output } ? Output : never;

export type ChannelValue<Rpc extends PluginRpcMap, Name extends ChannelName<Rpc>> = Rpc["channels"][Name];

export type Awaitable<Value> = Value | Promise<Value>;

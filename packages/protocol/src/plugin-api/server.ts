import type { TrestleMembers } from "./members.ts";
import type {
  Awaitable,
  ChannelName,
  ChannelValue,
  MethodInput,
  MethodName,
  MethodOutput,
  PluginRpcMap,
  UntypedRpc,
} from "./shared.ts";
import type { TrestleApi } from "./trestle.ts";

export type * from "./members.ts";
export type * from "./trestle.ts";

declare global {
  // This package compiles with neither Node's types nor the DOM's. Either one fills in the rest.
  interface AbortSignal {
    readonly aborted: boolean;
  }
}

export type Access = "read" | "write";

export interface CallContext {
  /** Aborts when the caller goes away, the plugin stops or 30 seconds pass. */
  signal: AbortSignal;
  /** `write` for an owner, `read` for a guest. */
  access: Access;
}

export interface ToolDefinition {
  /** Agents see it as `plg_<plugin id>_<name>`. */
  name: string;
  description: string;
  /** Its `type` is `"object"`. */
  inputSchema: { readonly [keyword: string]: unknown };
  /** A `write` tool runs only for an agent with full access. */
  access: Access;
}

export interface ToolContext {
  /** Aborts when the agent cancels, the plugin stops or 5 minutes pass. */
  signal: AbortSignal;
  /** Null for an agent outside any thread. */
  threadId: string | null;
}

/** The input is not checked against the tool's schema. */
export type ToolHandler = (input: Record<string, unknown>, context: ToolContext) => unknown;

export interface WorkspaceEntry {
  /** Relative to the thread's folder. */
  path: string;
  kind: "file" | "directory";
}

export interface WorkspaceFile {
  relativePath: string;
  /** The first 1 MiB. */
  contents: string;
  /** Of the whole file. */
  byteLength: number;
  truncated: boolean;
}

/** What the API's promises reject with. */
export interface PluginApiError extends Error {
  name: "PluginApiError";
  code: string;
}

export type PluginLogger = Record<
  "debug" | "info" | "warn" | "error",
  (message: string, fields?: object) => void
>;

export interface PluginApi<Rpc extends PluginRpcMap = UntypedRpc> extends Partial<TrestleMembers> {
  readonly version: number;
  readonly id: string;
  /** The real path of the plugin's files. */
  readonly rootDir: string;
  /** A folder for the plugin's own files, kept across updates. */
  readonly dataDir: string;
  readonly environmentId: string;
  readonly log: PluginLogger;
  readonly settings: {
    /** Defaults, then saved values, then secrets. It reads from memory. */
    get(): Promise<Record<string, unknown>>;
    /** The whole of the settings after each save from now on. */
    changes(): AsyncIterable<Record<string, unknown>>;
  };
  readonly storage: {
    get(key: string): Promise<unknown>;
    set(key: string, value: unknown): Promise<void>;
    delete(key: string): Promise<void>;
    list(prefix?: string): Promise<string[]>;
  };
  readonly rpc: {
    /** A client can send any JSON, whatever the input's type says. */
    register<Name extends MethodName<Rpc>>(
      name: Name,
      handler: (input: MethodInput<Rpc, Name>, context: CallContext) => Awaitable<MethodOutput<Rpc, Name>>,
      options: { access: Access },
    ): void;
    /** Guests can follow any channel, so publish no secret. */
    publish<Name extends ChannelName<Rpc>>(channel: Name, value: ChannelValue<Rpc, Name>): void;
  };
  readonly mcp: { registerTool(tool: ToolDefinition, handler: ToolHandler): void };
  /** Since version 2. */
  readonly workspace: {
    listEntries(request: {
      threadId: string;
      directoryPath?: string;
    }): Promise<{ entries: WorkspaceEntry[] }>;
    readFile(request: { threadId: string; relativePath: string }): Promise<WorkspaceFile>;
  };
  /** Only in Trestle, and only with a `trestle` key in the manifest. */
  readonly trestle?: TrestleApi;
  /** Cleanups run newest first, and have 5 seconds between them. */
  onDeactivate(cleanup: () => unknown): void;
}

export interface PluginDefinition<Rpc extends PluginRpcMap = UntypedRpc> {
  activate(api: PluginApi<Rpc>): Awaitable<void>;
}

/** The `api` of a plugin whose manifest has a `trestle` key. */
export type TrestlePluginApi<Rpc extends PluginRpcMap = UntypedRpc> = PluginApi<Rpc> &
  TrestleMembers & { readonly trestle: TrestleApi };

// T3 Code's names for the same types.
export type PluginRpcAccess = Access;
export type PluginRpcContext = CallContext;
export type PluginRpcHandler<Input = unknown, Output = unknown> = (
  input: Input,
  context: CallContext,
) => Awaitable<Output>;
export type PluginMcpTool = ToolDefinition;
export type PluginMcpToolHandler = ToolHandler;

import type { JsonObject } from "@trestle/protocol/json";
import type { PluginAccess } from "@trestle/protocol/plugin";
import type { Channels } from "./channels.ts";
import type { PluginLog } from "./log.ts";
import type { PluginAgents } from "./plugin-agents.ts";
import type { BackendCommand } from "./sandbox.ts";
import type { Settings } from "./settings.ts";
import type { Workbench } from "./workbench.ts";

export const STOPPED = "The plugin was stopped.";

/** A plugin's running process, of either format. */
export interface Backend {
  /** Resolves once it is gone, with the reason as a sentence. */
  readonly ended: Promise<string>;
  /** It was ended for that, and a restart would only repeat it. */
  readonly brokeProtocol?: boolean;
  /** Its breach was to ignore a cancellation, which a slow service can cause once. */
  readonly gotStuck?: boolean;
  /** For one that runs the agents of threads. */
  readonly agents?: PluginAgents;
  tools(): Tool[];
  /** The source files that it has loaded, as far as it has said. */
  loadedFiles(): string[];
  call(method: string, input: unknown, caller: Caller): Promise<unknown>;
  /** Calls what it has registered. */
  hook(handler: string, event: unknown, options: HookOptions): Promise<unknown>;
  /** Lets it clean up, within a deadline, and then ends it. */
  stop(): Promise<void>;
}

export interface HookOptions {
  signal: AbortSignal;
  /** A turn waits for it, so it gets the shorter of the format's deadlines. */
  isBrief: boolean;
}

export interface Caller {
  access: PluginAccess;
  signal: AbortSignal;
}

/** Something that agents can call over MCP. */
export interface Tool {
  /** As agents see it. */
  name: string;
  description: string;
  inputSchema: JsonObject;
  access: PluginAccess;
  /** For a `write` tool in a thread that asks first: whether it runs all the same, or the user is asked. By default it is refused. */
  unlessFullAccess?: "runs" | "asks";
  /** MCP's annotations. They do not decide who may call it. */
  hints?: { destructiveHint?: boolean; idempotentHint?: boolean; openWorldHint?: boolean };
  /** Its result is a string that the agent reads as it is, and not as JSON. */
  answersInText?: true;
  /** Resolves with a JSON value. The agent reads the message of a rejection. */
  call(input: JsonObject, caller: ToolCaller): Promise<unknown>;
}

interface ToolCaller {
  threadId: string | null;
  signal: AbortSignal;
  /** The agent may read only the files that a guest may. */
  guestFilesOnly?: boolean;
}

export interface BackendContext {
  workbench: Workbench;
  dataFolder: string;
  /** For the secrets that a sidecar keeps itself. */
  secretsFolder: string;
  /** It does not exist until the backend makes it. */
  stderrFile: string;
  log: PluginLog;
  settings: Settings;
  channels: Channels;
  /** Gives up a start that is still in progress. */
  signal: AbortSignal;
  /** Puts the backend's command in its sandbox. */
  enclose(command: BackendCommand, descriptors: number): Promise<BackendCommand>;
  /** Something went wrong that the backend survives. */
  onError(message: string): void;
  onToolsChanged(): void;
  /** Runs a host operation, as far as the plugin's capabilities allow. */
  perform(operation: string, params: unknown): Promise<unknown>;
}

import { KiB } from "./limits.ts";
import { Refusal } from "./refusal.ts";

/** Measured as it stands in a JSON string, so that a request with it fits one frame. */
export const PLUGIN_PROMPT_BYTES = 48 * KiB;

export const PROMPT_TOO_LARGE =
  "A plugin's agent takes at most 48 KiB in a message. Put the text in a file, and name that.";

/** Why a plugin's agent did not do as it was asked. Its frame sees this as the error's `code`. */
export type AgentRefusalCode =
  "handed_off" | "prompt_too_large" | "not_running" | "unsupported" | "unavailable" | "plugin_error";

export class AgentRefusal extends Refusal {
  constructor(
    readonly reason: AgentRefusalCode,
    message: string,
    /** The plugin never saw the request, so making it again cannot double it. */
    readonly unsent = false,
  ) {
    super(reason === "prompt_too_large" ? "PAYLOAD_TOO_LARGE" : "PRECONDITION_FAILED", message);
  }
}

/** Null for a request that went through. */
export type AgentAnswer = { code: AgentRefusalCode; message: string } | null;

export interface AgentEvent {
  seq: number;
  payload: unknown;
}

export interface AgentEvents {
  /** Events before these may have been missed, so a frame has to start over from the plugin's own record. */
  fresh: boolean;
  /** Each is an `AgentEvent`, as JSON text. */
  events: string[];
}

export type AgentStatus = "busy" | "idle" | "needs_attention" | "exited";

/** Why a thread's agent is let go of for good. */
export type Ending = "archive" | "destroy" | "exit";

/** A provider that a plugin declares. */
export interface DeclaredProvider {
  id: string;
  label: string;
  entrypoint: string;
  supports: string[];
}

/** The two halves of `<plugin id>:<provider id>`. Null for the key of any other provider. */
export function splitProviderKey(key: string): { pluginId: string; providerId: string } | null {
  const [, pluginId, providerId] = /^([^:]*):(.*)$/.exec(key) ?? [];
  return pluginId === undefined || providerId === undefined ? null : { pluginId, providerId };
}

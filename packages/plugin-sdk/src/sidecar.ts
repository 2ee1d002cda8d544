// For the backend of a plugin in PlaneAI's format. It speaks only that protocol, so it runs on either host.
import { Console } from "node:console";
import type { HostCall } from "#contract/sidecar-types";
import { type AgentStatus, type Provider, providerMethods } from "./sidecar-provider.ts";

export type * from "#contract/members";
export type { AgentStatus, Provider, SessionLaunch } from "./sidecar-provider.ts";
export type * from "./sidecar-ui.ts";

const FRAME_BYTES = 64 * 1024;

export const ErrorCode = {
  unknownMethod: -32601,
  invalidParams: -32602,
  failed: -32603,
  tooLarge: -32000,
  notGranted: -32003,
  /** The request is valid, and may succeed later. */
  notYet: -32004,
  /** The key belongs to a task that the plugin did not sync. */
  taken: -32005,
  cancelled: -32800,
  /** From a provider. The host resumes the session, and asks once more. */
  unknownSession: -32010,
  handedOff: -32011,
  promptTooLarge: -32012,
  /** From a provider whose agent cannot run now. The user reads the message. */
  unavailable: -32013,
} as const;

/** What a callback rejects with. Throw one from a method to choose its code. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

/** `signal` aborts when the host cancels the request, which has then been answered already. */
export type Method = (params: unknown, context: { signal: AbortSignal }) => unknown;

export interface Sidecar {
  /** The contents of `planeai-plugin.json`. */
  manifest: { id: string; name: string; version: string; host_api_version: string };
  methods: Record<string, Method>;
  /** For a manifest with `providers`. */
  provider?: Provider;
  /** Each needs its capability, and a method: `plugin.taskLifecycle` or `plugin.sessionLifecycle`. */
  subscriptions?: ("task.lifecycle" | "session.lifecycle")[];
  /** Runs before the process exits, and has under three seconds. */
  onShutdown?(): unknown;
}

type Id = string | number;

interface Frame {
  id?: Id;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string };
}

const callbacks = new Map<Id | undefined, (answer: Frame) => void>();
let lastCallback = 0;

/** Throws for a frame that the host would stop the plugin for. */
function send(frame: Frame): void {
  const line = `${JSON.stringify({ jsonrpc: "2.0", ...frame })}\n`;
  if (Buffer.byteLength(line) > FRAME_BYTES)
    throw new RpcError(ErrorCode.tooLarge, "The message does not fit a frame of 64 KiB. Send it in pages.");
  process.stdout.write(line);
}

function sendError(id: Id, error: unknown): void {
  const code = error instanceof RpcError ? error.code : ErrorCode.failed;
  const message = error instanceof Error ? error.message : String(error);
  send({ id, error: { code, message: message.slice(0, 4000) } });
}

/** Names are given without their `host.`. */
export const host = {
  call: ((name: string, params: unknown = null) =>
    new Promise<unknown>((resolve, reject) => {
      const id = `callback-${++lastCallback}`;
      send({ id, method: `host.${name}`, params });
      callbacks.set(id, ({ result, error }) => {
        callbacks.delete(id);
        if (error) reject(new RpcError(error.code, error.message));
        else resolve(result);
      });
    })) as HostCall,
  notify: (name: string, params: unknown): void => send({ method: `host.${name}`, params }),
  /** For a provider: sets the activity that the session shows. */
  sendStatus: (sessionId: string, status: AgentStatus): void =>
    host.notify("providerSession.status", { session_id: sessionId, status }),
  /** For a provider: passes `payload` to the session's UI. `seq` must rise, across restarts too. */
  sendEvent: (sessionId: string, seq: number, payload: unknown): void =>
    host.notify("providerSession.event", { session_id: sessionId, seq, payload }),
};

/** Answers the host until it says to stop. From here on the console writes to stderr, since stdout is taken. */
export function serve({ manifest, methods, provider, subscriptions = [], onShutdown }: Sidecar): void {
  globalThis.console = new Console(process.stderr);
  const running = new Map<Id, AbortController>();
  const all = new Map<string, Method>([
    ...Object.entries(methods),
    ...(provider ? providerMethods(provider) : []),
  ])
    .set("plugin.handshake", () => ({
      plugin_id: manifest.id,
      plugin_name: manifest.name,
      plugin_version: manifest.version,
      host_api_version: manifest.host_api_version,
      lifecycle_event_subscriptions: subscriptions,
    }))
    .set("plugin.shutdown", async () => {
      await onShutdown?.();
      return { stopping: true };
    });
  const exit = (): void => void process.stdout.write("", () => process.exit(0));

  const answer = async (id: Id, name: string, params: unknown): Promise<void> => {
    const work = new AbortController();
    running.set(id, work);
    try {
      const method = all.get(name);
      if (!method) throw new RpcError(ErrorCode.unknownMethod, `There is no method "${name}".`);
      const result = (await method(params, { signal: work.signal })) ?? null;
      if (!work.signal.aborted) send({ id, result });
    } catch (error) {
      // An RpcError is meant. Anything else is a fault, whose stack the author needs.
      if (!work.signal.aborted && !(error instanceof RpcError)) console.error(`${name}:`, error);
      if (!work.signal.aborted) sendError(id, error);
    }
    running.delete(id);
    if (name === "plugin.shutdown") exit();
  };

  const cancel = ({ id }: { id: Id }): void => {
    running.get(id)?.abort();
    if (running.delete(id)) sendError(id, new RpcError(ErrorCode.cancelled, "request cancelled"));
  };

  let partial = "";
  process.stdin.setEncoding("utf8").on("end", exit);
  process.stdin.on("data", (text: string) => {
    const lines = (partial + text).split("\n");
    partial = lines.pop() ?? "";
    for (const frame of lines.map((line): Frame => JSON.parse(line))) {
      if (frame.method === undefined) callbacks.get(frame.id)?.(frame);
      else if (frame.method === "$/cancelRequest") cancel(frame.params as { id: Id });
      else if (frame.id !== undefined) void answer(frame.id, frame.method, frame.params);
    }
  });
}

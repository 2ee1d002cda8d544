// Types for a sidecar that runs the agents of threads.
import type { SessionStatus } from "#contract/sidecar-types";

export type AgentStatus = "busy" | "idle" | "needs_attention" | "exited";

interface OfSession {
  session_id: string;
}

export interface SessionLaunch extends OfSession {
  /** Which of the manifest's `providers` it is. */
  provider_id: string;
  cwd: string;
  /** To lay over the sidecar's own environment, for the programs that it runs in this session. */
  env: Record<string, string>;
  auto_approve: boolean;
  /** Trestle's tools. Each token ends the last, and a handed-off resume has none. */
  mcp?: { url: string; token: string };
}

/**
 * One for all of a plugin's providers. Each method should return at once, and leave the work running. To refuse,
 * throw an `RpcError`.
 */
export interface Provider {
  start(params: SessionLaunch & { initial_prompt?: string }): unknown;
  /** For any session that this process does not drive yet, even one that it has no record of. */
  resume(params: SessionLaunch & { handed_off: boolean }): unknown;
  send(params: OfSession & { text: string }): unknown;
  interrupt(params: OfSession): unknown;
  /** It may be repeated, or be for an unknown session. Take an unknown reason as `archive`. */
  stop(params: OfSession & { reason: "archive" | "destroy" | "exit" | (string & {}) }): unknown;
  /** Gives the command that continues the session in a terminal. It may be repeated. */
  handoff?(params: OfSession): { argv: string[] } | Promise<{ argv: string[] }>;
  /** It may be repeated, or be for an unknown session. */
  handback?(params: OfSession & Pick<SessionLaunch, "mcp">): unknown;
  /** Comes first, with every session that still exists. What is kept for any other can go. */
  reconcile?(params: {
    sessions: (OfSession & { provider_id: string; status: Exclude<SessionStatus, "destroyed"> })[];
  }): unknown;
}

const VERBS = ["start", "resume", "send", "interrupt", "stop", "handoff", "handback", "reconcile"] as const;

/** Its methods, by their names on the wire. Each answers with an object, as the contract asks. */
export function providerMethods(provider: Provider): [string, (params: unknown) => Promise<unknown>][] {
  return VERBS.map((verb) => [
    verb === "reconcile" ? "provider.sessions.reconcile" : `provider.session.${verb}`,
    async (params) => {
      const result: unknown = await provider[verb]?.(params as never);
      return verb === "handoff" ? result : {};
    },
  ]);
}

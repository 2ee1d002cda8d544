import { z } from "zod";
import { LIMITS } from "./limits.ts";
import { Mode, ThreadId } from "./thread.ts";

export const Role = z.enum(["owner", "guest", "agent"]);
export type Role = z.infer<typeof Role>;

export const AgentMode = z.enum(["read-only", ...Mode.options]);
export type AgentMode = z.infer<typeof AgentMode>;

/** A signed-in browser, CLI or agent. */
export interface Session {
  id: string;
  role: Role;
  label: string;
  /** Confines a guest to one thread, or names the thread that an agent works in. */
  threadId: string | null;
  /** An outside agent's mode. An agent in a thread follows the thread's, and has its own only in a sandbox. */
  mode: AgentMode | null;
  expiresAt: number | null;
  lastSeenAt: number | null;
}

/** A pairing link that nobody has opened yet. */
export interface UnusedLink {
  id: string;
  role: Role;
  threadId: string | null;
  expiresAt: number;
}

export interface SessionPresence extends Session {
  connected: boolean;
  /** The threads that it has open. */
  watching: string[];
}

export interface AccessOverview {
  sessions: SessionPresence[];
  links: UnusedLink[];
}

export const NewPairing = z.lazy(() =>
  z.object({
    role: Role.exclude(["agent"]).default("owner"),
    threadId: ThreadId.optional(),
    expiresInMs: z.int().positive().max(LIMITS.linkMs, "A link lasts a year at most").optional(),
  }),
);
export type NewPairing = z.infer<typeof NewPairing>;

export const NewToken = z.lazy(() =>
  z.object({
    role: Role,
    mode: AgentMode.exclude(["sandboxed"], "Trestle cannot keep an outside agent in a sandbox").optional(),
    threadId: ThreadId.optional(),
    label: z.string().trim().min(1, "A label cannot be empty").max(100).optional(),
  }),
);
export type NewToken = z.infer<typeof NewToken>;

export const PairRequest = z.object({ code: z.string().max(100), label: z.string().max(100) });
export type PairRequest = z.infer<typeof PairRequest>;

export const PairResponse = z.object({
  token: z.string().regex(/^\w+$/),
  environmentId: z.string().regex(/^[\da-f]{32}$/),
  role: Role,
  /** The one thread that a guest may see. */
  threadId: ThreadId.nullish(),
});
export type PairResponse = z.infer<typeof PairResponse>;

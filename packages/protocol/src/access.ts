import { z } from "zod";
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
  /** An outside agent's mode. An agent in a thread has none of its own, and follows the thread's. */
  mode: AgentMode | null;
  expiresAt: number | null;
  lastSeenAt: number | null;
}

export const NewPairing = z.object({
  role: Role.exclude(["agent"]).default("owner"),
  threadId: ThreadId.optional(),
  expiresInMs: z.int().positive().optional(),
});
export type NewPairing = z.infer<typeof NewPairing>;

export const NewToken = z.object({
  role: Role,
  mode: AgentMode.optional(),
  threadId: ThreadId.optional(),
  label: z.string().trim().min(1).max(100).optional(),
});
export type NewToken = z.infer<typeof NewToken>;

export const PairRequest = z.object({ code: z.string().max(100), label: z.string().max(100) });
export type PairRequest = z.infer<typeof PairRequest>;

export interface PairResponse {
  token: string;
  environmentId: string;
  role: Role;
  /** The one thread that a guest may see. */
  threadId: string | null;
}

import type { Mode, Thread } from "@trestle/protocol/thread";

interface AgentTerms {
  role: "agent";
  label: string;
  threadId: string;
  mode: "sandboxed" | null;
}

export const asksNothing = (mode: Mode): boolean => mode === "full-access" || mode === "sandboxed";

/** A token that has been in a sandbox stays that sandbox's, whatever becomes of the thread's mode. */
export function agentTerms({ id, title, mode }: Thread): AgentTerms {
  return { role: "agent", label: title, threadId: id, mode: mode === "sandboxed" ? mode : null };
}

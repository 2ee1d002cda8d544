import type { DiffScope } from "@trestle/protocol/review";

/** Names the changes on show. A number is a checkpoint's. */
export type ScopeId = "all" | "uncommitted" | `${number}` | `commit:${string}`;

export function scopeOf(id: ScopeId): DiffScope {
  if (id === "all") return {};
  if (id === "uncommitted") return { uncommitted: true };
  return id.startsWith("commit:") ? { commit: id.slice("commit:".length) } : { turn: Number(id) };
}

/** Only these end at the files as they are now, so only from these can something be discarded. */
export const isCurrent = (id: ScopeId): boolean => id === "all" || id === "uncommitted";

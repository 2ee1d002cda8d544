import type { DiffScope } from "@trestle/protocol/review";

/** Names the changes on show. A number is a checkpoint's. */
export type ScopeId = "all" | "uncommitted" | "unseen" | "queued" | `${number}` | `commit:${string}`;

export function scopeOf(id: ScopeId): DiffScope {
  if (id === "all") return {};
  if (id === "uncommitted") return { uncommitted: true };
  if (id === "unseen") return { unseen: true };
  if (id === "queued") return { queued: true };
  return id.startsWith("commit:") ? { commit: id.slice("commit:".length) } : { turn: Number(id) };
}

/** Only from these can something be discarded: they lead from a commit to the files as they are now. */
export const isCurrent = (id: ScopeId): boolean => id === "all" || id === "uncommitted";

export const endsNow = (id: ScopeId): boolean => isCurrent(id) || id === "unseen" || id === "queued";

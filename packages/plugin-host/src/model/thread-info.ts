import type { ThreadInfo } from "@trestle/protocol/plugin-api/members";
import type { Thread } from "@trestle/protocol/thread";

/** Field by field, so that nothing that is added to a thread reaches plugins by itself. */
export function infoOf(thread: Thread): ThreadInfo {
  const { id, projectId, title, provider, branch, cwd, mode, status, activity, attention, unread, taskKey } =
    thread;
  return {
    ...{ id, projectId, title, provider, branch, cwd, mode, status, activity, attention, unread, taskKey },
    turn: thread.turn?.number ?? null,
    createdAt: new Date(thread.createdAt).toISOString(),
  };
}

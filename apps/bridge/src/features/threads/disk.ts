import { existsSync } from "node:fs";
import { isAtWork } from "@trestle/protocol/activity";
import { LIMITS } from "@trestle/protocol/limits";
import type { WorktreeUse } from "@trestle/protocol/thread";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import { largeBuildFolders, sizeOf } from "../../workspace/worktrees/disk-use.ts";
import { Shelf } from "../../workspace/worktrees/shelf.ts";
import type { Standings } from "./standings.ts";

const DAY_MS = 86_400_000;

/** What a thread's worktree takes, or what is left of it on its shelf. */
export async function worktreeUse(
  checkouts: Checkouts,
  standings: Standings,
  threads: Threads,
  threadId: string,
): Promise<WorktreeUse> {
  await standings.refresh(threadId);
  const thread = threads.require(threadId);
  const root = threads.internals(threadId).worktreeRoot;
  if (!root) return { threadId, bytes: null, leftOut: [], spare: null };
  if (!existsSync(root))
    return { threadId, bytes: await sizeOf(new Shelf(threadId, root).folder), leftOut: [], spare: null };
  const isIdle = Date.now() - thread.updatedAt > LIMITS.idleDays * DAY_MS;
  const spare = thread.landed ? "landed" : isIdle ? "idle" : null;
  const leftOut = await largeBuildFolders(root).catch(() => []);
  // The shelf holds git's own folders for the worktree too, so the two sizes compare.
  const gitFolders = (await checkouts.all(threadId).catch(() => [])).map(({ gitFolder }) => gitFolder);
  const bytes = await sizeOf(root, ...gitFolders);
  return { threadId, bytes, leftOut, spare: isAtWork(thread) ? null : spare };
}

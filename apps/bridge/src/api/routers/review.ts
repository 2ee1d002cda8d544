import { DiffScope, FilePart, FilePath, Unclaimed } from "@trestle/protocol/review";
import { z } from "zod";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { DiffRequest, Diffs } from "../../features/review/diffs.ts";
import { discard } from "../../features/review/discard.ts";
import type { TurnUndo } from "../../features/review/undo.ts";
import type { ReviewWatcher } from "../../features/review/watch.ts";
import type { Standings } from "../../features/threads/standings.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { readBranchState } from "../../workspace/git/branch-state.ts";
import { currentBranch } from "../../workspace/git/repository.ts";
import { ByThread, type Context, procedure, router } from "../trpc/trpc.ts";

const Turn = z.int();
const reader = procedure("read", "thread").input(ByThread.extend(DiffScope.shape));
const owner = procedure("owner", "thread").input(ByThread);

function requestOf(
  { session }: Context,
  { threadId, turn, commit, uncommitted }: DiffScope & { threadId: string },
): DiffRequest {
  return { threadId, turn, commit, uncommitted, hideIgnored: session.role !== "owner" };
}

export const reviewRouter = (
  checkouts: Checkouts,
  checkpoints: Checkpoints,
  conversations: Conversations,
  diffs: Diffs,
  standings: Standings,
  threads: Threads,
  undo: TurnUndo,
  watcher: ReviewWatcher,
) =>
  router({
    watch: reader.subscription(({ ctx, input, signal }) => watcher.watch(requestOf(ctx, input), signal)),
    /** Null on a detached HEAD. */
    branch: reader.query(({ input }) => currentBranch(checkouts.folderOf(input.threadId))),
    diff: reader.query(({ ctx, input }) => diffs.read(requestOf(ctx, input), Number.POSITIVE_INFINITY)),
    file: reader
      .input(z.object({ path: FilePath, version: z.string().optional(), whole: z.boolean().default(false) }))
      .query(({ ctx, input }) => diffs.readFile(requestOf(ctx, input), input)),
    turns: reader.query(({ input }) => checkpoints.list(threads.require(input.threadId).id)),
    state: owner.query(async ({ input: { threadId } }) =>
      readBranchState(await checkouts.require(threadId), {
        ...threads.require(threadId),
        ...threads.internals(threadId),
      }),
    ),

    previewUndo: owner
      .input(z.object({ turn: Turn }))
      .query(({ input }) => undo.preview(input.threadId, input.turn)),
    undo: owner
      .input(z.object({ turn: Turn.optional(), unclaimed: Unclaimed.default("refuse") }))
      .mutation(({ input }) => undo.undo(input.threadId, input.turn, input.unclaimed)),
    redo: owner
      .input(z.object({ turn: Turn.optional() }))
      .mutation(({ input }) => undo.redo(input.threadId, input.turn)),
    discard: owner
      .input(FilePart.safeExtend({ uncommitted: z.boolean().optional() }))
      .mutation(async ({ input }) => {
        const checkpoint = await discard(checkouts, checkpoints, conversations, input);
        await standings.count(input.threadId);
        return checkpoint;
      }),
  });

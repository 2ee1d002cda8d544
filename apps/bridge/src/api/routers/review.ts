import { join } from "node:path";
import { Refusal } from "@trestle/protocol/refusal";
import { DiffLook, DiffScope, FilePart, FilePath, Unclaimed } from "@trestle/protocol/review";
import { z } from "zod";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { DiffRequest, Diffs } from "../../features/review/diffs.ts";
import { discard } from "../../features/review/discard.ts";
import type { Looks } from "../../features/review/looks.ts";
import type { TurnUndo } from "../../features/review/undo.ts";
import type { ReviewWatcher } from "../../features/review/watch.ts";
import type { Standings } from "../../features/threads/standings.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { readBranchState } from "../../workspace/git/branch-state.ts";
import { currentBranch } from "../../workspace/git/repository.ts";
import { ByRepository, ByThread, type Context, procedure, router } from "../trpc/trpc.ts";

const Turn = z.int();
const reader = procedure("read", "thread").input(ByThread.extend(DiffScope.shape));
const owner = procedure("owner", "thread").input(ByThread);

function requestOf({ session }: Context, input: DiffScope & { threadId: string }): DiffRequest {
  const isOwner = session.role === "owner";
  if ((input.unseen || input.queued || input.against) && !isOwner)
    throw new Refusal("FORBIDDEN", "Only an owner can make that comparison.");
  return { ...DiffScope.parse(input), threadId: input.threadId, hideIgnored: !isOwner };
}

export const reviewRouter = (
  checkouts: Checkouts,
  checkpoints: Checkpoints,
  conversations: Conversations,
  diffs: Diffs,
  looks: Looks,
  standings: Standings,
  threads: Threads,
  undo: TurnUndo,
  watcher: ReviewWatcher,
) =>
  router({
    watch: reader.subscription(({ ctx, input, signal }) => watcher.watch(requestOf(ctx, input), signal)),
    /** Null on a detached HEAD. */
    branch: reader.query(({ input: { threadId } }) =>
      currentBranch(join(checkouts.folderOf(threadId), threads.require(threadId).repositories[0] ?? "")),
    ),
    diff: reader.query(({ ctx, input }) => diffs.read(requestOf(ctx, input), Number.POSITIVE_INFINITY)),
    file: reader
      .input(DiffLook.extend({ path: FilePath, version: z.string().optional() }))
      .query(({ ctx, input }) => diffs.readFile(requestOf(ctx, input), input, input)),
    lines: reader
      .input(z.object({ path: FilePath, version: z.string() }))
      .query(({ ctx, input }) => diffs.readLines(requestOf(ctx, input), input)),
    look: owner.subscription(({ input, signal }) => looks.visit(input.threadId, signal)),
    markSeen: owner.mutation(({ input }) => looks.markSeen(input.threadId)),
    turns: reader.query(({ input }) => checkpoints.list(threads.require(input.threadId).id)),
    state: owner.input(ByRepository).query(async ({ input: { threadId, repository } }) => {
      const checkout = await checkouts.require(threadId, repository);
      return readBranchState(checkout, threads.checkout(checkout));
    }),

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

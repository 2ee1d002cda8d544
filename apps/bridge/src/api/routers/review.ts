import { LIMITS } from "@trestle/protocol/limits";
import { FilePath, Unclaimed } from "@trestle/protocol/review";
import { z } from "zod";
import type { Landings } from "../../features/landing/landings.ts";
import type { DiffRequest, Diffs } from "../../features/review/diffs.ts";
import type { TurnUndo } from "../../features/review/undo.ts";
import type { ReviewWatcher } from "../../features/review/watch.ts";
import { diskUse } from "../../features/threads/retention.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { currentBranch } from "../../workspace/git/repository.ts";
import { ByThread, type Context, procedure, router } from "../trpc/trpc.ts";

const Turn = z.int();
const reader = procedure("read", "thread").input(ByThread.extend({ turn: Turn.optional() }));
const owner = procedure("owner", "thread").input(ByThread);
const CommitMessage = z
  .string()
  .trim()
  .min(1, "A commit needs a message")
  .max(LIMITS.commitMessageCharacters);

function requestOf(
  { session }: Context,
  { threadId, turn }: { threadId: string; turn?: number },
): DiffRequest {
  return { threadId, turn, hideIgnored: session.role !== "owner" };
}

export const reviewRouter = (
  checkouts: Checkouts,
  checkpoints: Checkpoints,
  diffs: Diffs,
  landings: Landings,
  threads: Threads,
  undo: TurnUndo,
  watcher: ReviewWatcher,
) =>
  router({
    watch: reader.subscription(({ ctx, input, signal }) => watcher.watch(requestOf(ctx, input), signal)),
    /** Null on a detached HEAD. It differs from the thread's own branch once someone has switched. */
    branch: reader.query(({ input }) => currentBranch(checkouts.folderOf(input.threadId))),
    diff: reader.query(({ ctx, input }) => diffs.read(requestOf(ctx, input), Number.POSITIVE_INFINITY)),
    file: reader
      .input(z.object({ path: FilePath, whole: z.boolean().default(false) }))
      .query(({ ctx, input }) => diffs.readFile(requestOf(ctx, input), input.path, input.whole)),
    turns: reader.query(({ input }) => checkpoints.list(threads.require(input.threadId).id)),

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
      .input(z.object({ path: FilePath }))
      .mutation(({ input }) => undo.discard(input.threadId, input.path)),

    commit: owner
      .input(z.object({ message: CommitMessage }))
      .mutation(({ input }) => landings.run(input.threadId, (landing) => landing.commit(input.message))),
    update: owner.mutation(({ input }) => landings.run(input.threadId, (landing) => landing.update())),
    merge: owner.mutation(({ input }) => landings.run(input.threadId, (landing) => landing.merge())),
    abortMerge: owner.mutation(({ input }) =>
      landings.run(input.threadId, (landing) => landing.abortMerge()),
    ),
    push: owner
      .input(z.object({ which: z.enum(["branch", "base"]).default("branch") }))
      .mutation(({ input }) => landings.run(input.threadId, (landing) => landing.push(input.which))),

    diskUse: owner.query(({ input }) => diskUse(threads, input.threadId)),
  });

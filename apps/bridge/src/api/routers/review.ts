import { LIMITS } from "@trestle/protocol/limits";
import { FilePath, type LandOutcome, Unclaimed } from "@trestle/protocol/review";
import { z } from "zod";
import { type Context, procedure, router } from "../trpc/trpc.ts";
import { ByThread } from "./threads.ts";
import type { DiffRequest } from "../../features/review/diffs.ts";
import type { Landing } from "../../features/landing/landing.ts";

const Turn = z.int();
const reader = procedure("read", "thread").input(ByThread.extend({ turn: Turn.optional() }));
const owner = procedure("owner", "thread").input(ByThread);
const CommitMessage = z
  .string()
  .trim()
  .min(1, "A commit needs a message")
  .max(LIMITS.commitMessageCharacters);

const diffs = (): Promise<typeof import("../../features/review/diffs.ts")> => import("../../features/review/diffs.ts");
const undoing = (): Promise<typeof import("../../features/review/undo.ts")> => import("../../features/review/undo.ts");

function requestOf(
  { session }: Context,
  { threadId, turn }: { threadId: string; turn?: number },
): DiffRequest {
  return { threadId, turn, hideIgnored: session.role !== "owner" };
}

async function land(
  ctx: Context,
  threadId: string,
  step: (landing: Landing) => Promise<LandOutcome>,
): Promise<LandOutcome> {
  return (await import("../../features/landing/landing.ts")).Landing.run(ctx, threadId, step);
}

export const reviewRouter = router({
  watch: reader.subscription(async function* ({ ctx, input, signal }) {
    yield* (await import("../../features/review/watch.ts")).watchReview(ctx, requestOf(ctx, input), signal);
  }),
  /** Null on a detached HEAD. It differs from the thread's own branch once someone has switched. */
  branch: reader.query(async ({ ctx, input }) =>
    (await import("../../workspace/git/repository.ts")).currentBranch(ctx.checkouts.folderOf(input.threadId)),
  ),
  diff: reader.query(async ({ ctx, input }) =>
    (await diffs()).readDiff(ctx, requestOf(ctx, input), Number.POSITIVE_INFINITY),
  ),
  file: reader
    .input(z.object({ path: FilePath, whole: z.boolean().default(false) }))
    .query(async ({ ctx, input }) =>
      (await diffs()).readFileChange(ctx, requestOf(ctx, input), input.path, input.whole),
    ),
  turns: reader.query(({ ctx, input }) => ctx.checkpoints.list(ctx.threads.require(input.threadId).id)),

  previewUndo: owner
    .input(z.object({ turn: Turn }))
    .query(async ({ ctx, input }) => (await undoing()).previewUndo(ctx, input.threadId, input.turn)),
  undo: owner
    .input(z.object({ turn: Turn.optional(), unclaimed: Unclaimed.default("refuse") }))
    .mutation(async ({ ctx, input }) =>
      (await undoing()).undo(ctx, input.threadId, input.turn, input.unclaimed),
    ),
  redo: owner
    .input(z.object({ turn: Turn.optional() }))
    .mutation(async ({ ctx, input }) => (await undoing()).redo(ctx, input.threadId, input.turn)),
  discard: owner
    .input(z.object({ path: FilePath }))
    .mutation(async ({ ctx, input }) => (await undoing()).discard(ctx, input.threadId, input.path)),

  commit: owner
    .input(z.object({ message: CommitMessage }))
    .mutation(({ ctx, input }) => land(ctx, input.threadId, (landing) => landing.commit(input.message))),
  update: owner.mutation(({ ctx, input }) => land(ctx, input.threadId, (landing) => landing.update())),
  merge: owner.mutation(({ ctx, input }) => land(ctx, input.threadId, (landing) => landing.merge())),
  abortMerge: owner.mutation(({ ctx, input }) =>
    land(ctx, input.threadId, (landing) => landing.abortMerge()),
  ),
  push: owner
    .input(z.object({ which: z.enum(["branch", "base"]).default("branch") }))
    .mutation(({ ctx, input }) => land(ctx, input.threadId, (landing) => landing.push(input.which))),

  diskUse: owner.query(async ({ ctx, input }) =>
    (await import("../../features/threads/retention.ts")).diskUse(ctx, input.threadId),
  ),
});

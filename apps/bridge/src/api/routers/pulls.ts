import { LIMITS } from "@trestle/protocol/limits";
import { NewThread, Title } from "@trestle/protocol/thread";
import { z } from "zod";
import { procedure, router } from "../trpc/trpc.ts";
import { ByThread } from "./threads.ts";

// All of it uses the owner's GitHub login, so none of it is for guests.
const ofProject = procedure("owner", "environment");
const ofThread = procedure("owner", "thread").input(ByThread);
const ByNumber = z.object({ number: z.int().positive() });

const pulls = (): Promise<typeof import("../../features/pulls/pulls.ts")> => import("../../features/pulls/pulls.ts");

export const pullsRouter = router({
  list: ofProject
    .input(z.object({ projectId: z.string() }))
    .query(async ({ ctx, input }) => (await pulls()).listPulls(ctx, input.projectId)),
  startThread: ofProject
    .input(NewThread.extend(ByNumber.shape))
    .mutation(async ({ ctx, input: { number, ...request } }) =>
      (await pulls()).startFromPull(ctx, request, number),
    ),
  create: ofThread
    .input(
      z.object({ title: Title, body: z.string().max(LIMITS.commitMessageCharacters), draft: z.boolean() }),
    )
    .mutation(async ({ ctx, input }) => (await pulls()).createPull(ctx, input)),
  sendFailedChecks: ofThread
    .input(ByNumber)
    .mutation(async ({ ctx, input }) => (await pulls()).sendFailedChecks(ctx, input.threadId, input.number)),
});

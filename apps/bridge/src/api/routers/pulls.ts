import { LIMITS } from "@trestle/protocol/limits";
import { NewThread, Title } from "@trestle/protocol/thread";
import { z } from "zod";
import type { PullRequests } from "../../features/pulls/pulls.ts";
import { ByThread, procedure, router } from "../trpc/trpc.ts";

// All of it uses the owner's GitHub login, so none of it is for guests.
const ofProject = procedure("owner", "environment");
const ofThread = procedure("owner", "thread").input(ByThread);
const ByNumber = z.object({ number: z.int().positive() });

export const pullsRouter = (pulls: PullRequests) =>
  router({
    list: ofProject
      .input(z.object({ projectId: z.string() }))
      .query(({ input }) => pulls.list(input.projectId)),
    startThread: ofProject
      .input(NewThread.extend(ByNumber.shape))
      .mutation(({ input: { number, ...request } }) => pulls.startThread(request, number)),
    create: ofThread
      .input(
        z.object({ title: Title, body: z.string().max(LIMITS.commitMessageCharacters), draft: z.boolean() }),
      )
      .mutation(({ input }) => pulls.create(input)),
    sendFailedChecks: ofThread
      .input(ByNumber)
      .mutation(({ input }) => pulls.sendFailedChecks(input.threadId, input.number)),
  });

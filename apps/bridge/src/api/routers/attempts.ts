import { z } from "zod";
import type { Attempts } from "../../features/attempts/attempts.ts";
import { ByThread, procedure, router } from "../trpc/trpc.ts";

const ofSet = procedure("owner", "environment").input(z.object({ attemptId: z.string() }));

/** An attempt is started as any other thread, with the id that it shares with the others. */
export const attemptsRouter = (attempts: Attempts) =>
  router({
    get: ofSet.query(({ input }) => attempts.require(input.attemptId)),
    summaries: ofSet.query(({ input }) => attempts.summaries(input.attemptId)),
    pick: procedure("owner", "thread")
      .input(ByThread)
      .mutation(({ input }) => attempts.pick(input.threadId)),
  });

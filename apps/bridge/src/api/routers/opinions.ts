import { z } from "zod";
import type { Opinions } from "../../features/opinions/opinions.ts";
import { ByThread, procedure, router } from "../trpc/trpc.ts";

const owner = procedure("owner", "thread").input(ByThread);

export const opinionsRouter = (opinions: Opinions) =>
  router({
    watch: owner.subscription(async function* ({ input: { threadId }, signal }) {
      for await (const _ of opinions.store.changes.follow(signal, threadId)) yield opinions.find(threadId);
    }),
    ask: owner
      .input(z.object({ provider: z.string(), model: z.string().max(200).optional() }))
      .mutation(({ input }) => opinions.ask(input.threadId, input.provider, input.model ?? null)),
    settle: owner
      .input(z.object({ ids: z.array(z.string()) }))
      .mutation(({ input }) => opinions.settle(input.threadId, input.ids)),
    dismiss: owner.mutation(({ input }) => opinions.dismiss(input.threadId)),
  });

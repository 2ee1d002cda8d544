import { once } from "node:events";
import { PushSubscription } from "@trestle/protocol/conversation";
import { z } from "zod";
import type { Attention } from "../../features/attention/attention.ts";
import { ByThread, procedure, router } from "../trpc/trpc.ts";

const owner = procedure("owner", "environment");

export const pushRouter = (attention: Attention) =>
  router({
    key: owner.mutation(() => attention.publicKey()),
    add: owner
      .input(PushSubscription)
      .mutation(({ ctx, input }) => attention.subscriptions.add(ctx.session.id, input)),
    remove: owner
      .input(z.object({ endpoint: z.string() }))
      .mutation(({ input }) => attention.subscriptions.remove(input.endpoint)),
    /** For as long as it lasts, nothing is pushed about the thread. */
    look: procedure("owner", "thread")
      .input(ByThread)
      .subscription(async function* ({ input, signal }) {
        const lookAway = attention.look(input.threadId);
        try {
          yield true;
          if (signal && !signal.aborted) await once(signal, "abort");
        } finally {
          lookAway();
        }
      }),
  });

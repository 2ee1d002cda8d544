import { tracked } from "@trpc/server";
import { z } from "zod";
import { TranscriptView } from "../access/transcript-view.ts";
import { procedure, router } from "../trpc/trpc.ts";
import { ByThread } from "./threads.ts";

const reader = procedure("read", "thread").input(ByThread);

export const transcriptRouter = router({
  page: procedure("session", "thread")
    .input(ByThread.extend({ before: z.int().optional() }))
    .query(({ ctx, input }) => {
      ctx.threads.require(input.threadId);
      return new TranscriptView(ctx, input.threadId).page(ctx.transcripts.page(input.threadId, input.before));
    }),
  pageFrom: reader
    .input(z.object({ from: z.int() }))
    .query(({ ctx, input }) =>
      new TranscriptView(ctx, input.threadId).page(ctx.transcripts.pageFrom(input.threadId, input.from)),
    ),
  // The client adds `lastEventId` by itself when it subscribes again after a lost connection.
  follow: reader
    .input(z.object({ after: z.int(), lastEventId: z.string().regex(/^\d+$/).nullish() }))
    .subscription(async function* ({ ctx, input, signal }) {
      const after = Number(input.lastEventId ?? input.after);
      const view = new TranscriptView(ctx, input.threadId);
      for await (const events of ctx.transcripts.follow(input.threadId, after, signal)) {
        const shown = await view.events(events);
        if (shown.length > 0) yield tracked(String(events.at(-1)?.seq), shown);
      }
    }),
});

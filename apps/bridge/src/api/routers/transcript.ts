import { tracked } from "@trpc/server";
import { z } from "zod";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TranscriptViews } from "../access/transcript-view.ts";
import { ByThread, procedure, router } from "../trpc/trpc.ts";

const reader = procedure("read", "thread").input(ByThread);

export const transcriptRouter = (threads: Threads, transcripts: Transcripts, views: TranscriptViews) =>
  router({
    page: procedure("session", "thread")
      .input(ByThread.extend({ before: z.int().optional() }))
      .query(({ ctx, input }) => {
        threads.require(input.threadId);
        return views.of(ctx.session, input.threadId).page(transcripts.page(input.threadId, input.before));
      }),
    pageFrom: reader
      .input(z.object({ from: z.int() }))
      .query(({ ctx, input }) =>
        views.of(ctx.session, input.threadId).page(transcripts.pageFrom(input.threadId, input.from)),
      ),
    // The client adds `lastEventId` by itself when it subscribes again after a lost connection.
    follow: reader
      .input(z.object({ after: z.int(), lastEventId: z.string().regex(/^\d+$/).nullish() }))
      .subscription(async function* ({ ctx, input, signal }) {
        const after = Number(input.lastEventId ?? input.after);
        const view = views.of(ctx.session, input.threadId);
        for await (const events of transcripts.follow(input.threadId, after, signal)) {
          const shown = await view.events(events);
          if (shown.length > 0) yield tracked(String(events.at(-1)?.seq), shown);
        }
      }),
  });

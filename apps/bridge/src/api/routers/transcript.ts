import type { TranscriptItem } from "@trestle/protocol/transcript";
import type { TurnSummary } from "@trestle/protocol/turn";
import { tracked } from "@trpc/server";
import { z } from "zod";
import { findInThread } from "../../features/search/in-thread.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TurnStore } from "../../records/turns.ts";
import type { TranscriptViews } from "../access/transcript-view.ts";
import { ByThread, procedure, router } from "../trpc/trpc.ts";

const reader = procedure("read", "thread").input(ByThread);

export const transcriptRouter = (
  threads: Threads,
  transcripts: Transcripts,
  turns: TurnStore,
  views: TranscriptViews,
) => {
  const withTurns = <Page extends { items: TranscriptItem[] }>(
    threadId: string,
    page: Page,
  ): Page & { turns: TurnSummary[] } => ({
    ...page,
    turns: turns.summaries(threadId, page.items[0]?.id, (page.items.at(-1)?.id ?? 0) + 1),
  });
  return router({
    page: procedure("session", "thread")
      .input(ByThread.extend({ before: z.int().optional() }))
      .query(({ ctx, input }) => {
        threads.require(input.threadId);
        return views
          .of(ctx.session, input.threadId)
          .page(withTurns(input.threadId, transcripts.page(input.threadId, input.before)));
      }),
    pageFrom: reader
      .input(z.object({ from: z.int() }))
      .query(({ ctx, input }) =>
        views
          .of(ctx.session, input.threadId)
          .page(withTurns(input.threadId, transcripts.pageFrom(input.threadId, input.from))),
      ),
    turns: reader
      .input(z.object({ from: z.int() }))
      .query(({ input }) => turns.summaries(input.threadId, input.from)),
    find: reader
      .input(z.object({ text: z.string().min(1).max(200) }))
      .query(async ({ ctx, input: { threadId, text } }) => {
        const found = await findInThread(transcripts, threadId, text);
        return views.hitsFor(
          ctx.session,
          found.map((each) => ({ ...each, threadId })),
        );
      }),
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
};

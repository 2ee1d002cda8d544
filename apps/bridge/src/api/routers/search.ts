import { z } from "zod";
import type { TranscriptSearch } from "../../features/search/transcript-search.ts";
import { isConfined } from "../access/policy.ts";
import type { TranscriptViews } from "../access/transcript-view.ts";
import { procedure, router } from "../trpc/trpc.ts";

export const searchRouter = (search: TranscriptSearch, views: TranscriptViews) =>
  router({
    transcripts: procedure("read", "filtered")
      .input(z.object({ query: z.string().max(200) }))
      .query(async ({ ctx: { session }, input }) => {
        const hits = await search.find(input.query, isConfined(session) ? session.threadId : null);
        return views.hitsFor(session, hits);
      }),
  });

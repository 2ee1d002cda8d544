import { z } from "zod";
import { isConfined } from "../access/policy.ts";
import { hitsFor } from "../access/transcript-view.ts";
import { procedure, router } from "../trpc/trpc.ts";

export const searchRouter = router({
  transcripts: procedure("read", "filtered")
    .input(z.object({ query: z.string().max(200) }))
    .query(async ({ ctx, input }) => {
      const { search, session } = ctx;
      const hits = await search.find(input.query, isConfined(session) ? session.threadId : null);
      return hitsFor(ctx, hits);
    }),
});

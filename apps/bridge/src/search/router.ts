import { z } from "zod";
import { isConfined } from "../access/policy.ts";
import { procedure, router } from "../api/trpc.ts";

export const searchRouter = router({
  transcripts: procedure("read", "filtered")
    .input(z.object({ query: z.string().max(200) }))
    .query(({ ctx: { search, session }, input }) =>
      search.find(input.query, isConfined(session) ? session.threadId : null),
    ),
});

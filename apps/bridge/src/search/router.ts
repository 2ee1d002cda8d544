import { z } from "zod";
import { isConfined } from "../access/policy.ts";
import { procedure, router } from "../api/trpc.ts";

export const searchRouter = router({
  transcripts: procedure("read", "filtered")
    .input(z.object({ query: z.string().max(200) }))
    .query(async ({ ctx: { search, session }, input }) => {
      const hits = await search.find(input.query, isConfined(session) ? session.threadId : null);
      // A guest is not shown all that a notice says.
      return hits.filter(({ role }) => role !== "notice" || session.role === "owner");
    }),
});

import { z } from "zod";
import { procedure, router } from "../trpc/trpc.ts";

export const usageRouter = router({
  since: procedure("owner", "environment")
    .input(z.object({ time: z.int() }))
    .query(({ ctx, input }) => ctx.usage.since(input.time)),
});

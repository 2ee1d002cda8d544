import { z } from "zod";
import type { UsageLedger } from "../../records/usage.ts";
import { procedure, router } from "../trpc/trpc.ts";

export const usageRouter = (usage: UsageLedger) =>
  router({
    since: procedure("owner", "environment")
      .input(z.object({ time: z.int() }))
      .query(({ input }) => usage.since(input.time)),
  });

import { AnyProviderKey, ProviderEntry, ProviderKey } from "@trestle/protocol/provider";
import { z } from "zod";
import { procedure, router } from "../trpc/trpc.ts";

const owner = procedure("owner", "environment");
const ByKey = z.object({ key: ProviderKey });

export const providersRouter = router({
  list: owner.query(({ ctx }) => ctx.providers.list()),
  watch: owner.subscription(async function* ({ ctx, signal }) {
    for await (const _ of ctx.providers.changes.follow(signal)) yield await ctx.providers.list();
  }),
  searched: owner.query(async ({ ctx }) => ({
    path: await ctx.searchPath.value(),
    config: ctx.paths.config,
  })),
  refresh: owner.mutation(({ ctx }) => {
    ctx.providers.refresh();
    return ctx.providers.list();
  }),
  add: owner
    .input(ByKey.extend({ entry: ProviderEntry }))
    .mutation(({ ctx, input }) => ctx.providers.add(input.key, input.entry)),
  remove: owner.input(ByKey).mutation(({ ctx, input }) => ctx.providers.remove(input.key)),
  setDefault: owner
    .input(z.object({ key: AnyProviderKey }))
    .mutation(({ ctx, input }) => ctx.providers.setDefault(input.key)),
});

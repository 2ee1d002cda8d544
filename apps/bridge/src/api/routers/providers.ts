import { AnyProviderKey, ProviderEntry, ProviderKey } from "@trestle/protocol/provider";
import { z } from "zod";
import type { Providers } from "../../agents/providers/providers.ts";
import type { Config } from "../../platform/config.ts";
import type { SearchPath } from "../../runtime/search-path.ts";
import { procedure, router } from "../trpc/trpc.ts";

const owner = procedure("owner", "environment");
const ByKey = z.object({ key: ProviderKey });

export const providersRouter = (config: Config, providers: Providers, searchPath: SearchPath) =>
  router({
    list: owner.query(() => providers.list()),
    watch: owner.subscription(async function* ({ signal }) {
      for await (const _ of providers.changes.follow(signal)) yield await providers.list();
    }),
    searched: owner.query(async () => ({
      path: await searchPath.value(),
      config: config.path,
    })),
    refresh: owner.mutation(() => {
      providers.refresh();
      return providers.list();
    }),
    add: owner
      .input(ByKey.extend({ entry: ProviderEntry }))
      .mutation(({ input }) => providers.add(input.key, input.entry)),
    remove: owner.input(ByKey).mutation(({ input }) => providers.remove(input.key)),
    setDefault: owner
      .input(z.object({ key: AnyProviderKey }))
      .mutation(({ input }) => providers.setDefault(input.key)),
  });

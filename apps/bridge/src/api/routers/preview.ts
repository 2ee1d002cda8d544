import { Port } from "@trestle/protocol/preview";
import { z } from "zod";
import type { Previews } from "../../features/preview/previews.ts";
import type { PreviewGateway } from "../preview/gateway.ts";
import { ByThread, procedure, router } from "../trpc/trpc.ts";

const reader = procedure("read", "thread").input(ByThread);
const owner = procedure("owner", "thread").input(ByThread);

const Link = z.object({
  port: Port,
  path: z.string().max(4000).startsWith("/", "A path begins with a slash").default("/"),
  seenAs: z.url({ protocol: /^https?$/ }),
});

export const previewRouter = (gateway: PreviewGateway, previews: Previews) =>
  router({
    watch: reader.subscription(({ ctx, input, signal }) =>
      previews.watch(ctx.session, input.threadId, signal),
    ),
    link: reader.input(Link).query(({ ctx, input }) => gateway.link(ctx.session, input)),
    choose: owner
      .input(z.object({ port: Port.optional() }))
      .mutation(({ input }) => previews.choose(input.threadId, input.port)),
    share: owner
      .input(z.object({ port: Port, shared: z.boolean() }))
      .mutation(({ input }) => previews.share(input.threadId, input.port, input.shared)),
  });

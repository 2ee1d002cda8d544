import type { Duplex } from "node:stream";
import { Port } from "@trestle/protocol/preview";
import { z } from "zod";
import type { Tunnels } from "../../features/machines/tunnels.ts";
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

export const previewRouter = (gateway: PreviewGateway, previews: Previews, tunnels: () => Promise<Tunnels>) =>
  router({
    watch: reader.subscription(({ ctx, input, signal }) =>
      previews.watch(ctx.session, input.threadId, signal),
    ),
    link: reader
      .input(Link)
      .query(({ ctx, input: { threadId, port, path, seenAs } }) =>
        gateway.link(previews.issueTicket(previews.passFor(ctx.session, threadId, port), path), seenAs),
      ),
    /** For a thread in one of this bridge's SSH environments. */
    linkThrough: procedure("owner", "environment")
      .input(ByThread.extend({ ...Link.shape, name: z.string() }))
      .query(async ({ ctx: { session }, input: { name, threadId, port, path, seenAs } }) => {
        const all = await tunnels();
        all.require(name);
        const reach = async (): Promise<Duplex> =>
          (await all.bridgeOf(name).upgrade(`/api/threads/${threadId}/preview/${port}`, { upgrade: "tcp" }))
            .connection;
        const pass = previews.passElsewhere(name, { session, threadId, port, reach });
        return gateway.link(previews.issueTicket(pass, path), seenAs);
      }),
    choose: owner
      .input(z.object({ port: Port.optional() }))
      .mutation(({ input }) => previews.choose(input.threadId, input.port)),
    share: owner
      .input(z.object({ port: Port, shared: z.boolean() }))
      .mutation(({ input }) => previews.share(input.threadId, input.port, input.shared)),
  });

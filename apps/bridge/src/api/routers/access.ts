import { type AccessOverview, NewPairing, NewToken } from "@trestle/protocol/access";
import { formatPairingLink } from "@trestle/protocol/pairing-link";
import { z } from "zod";
import { procedure, router } from "../trpc/trpc.ts";

const owner = procedure("owner", "environment");

export const accessRouter = router({
  pair: owner.input(NewPairing).mutation(({ ctx, input }) => {
    const { threadId } = input;
    if (threadId) ctx.threads.require(threadId);
    const { code, ...link } = ctx.access.createPairing(input);
    return { ...link, url: formatPairingLink({ address: ctx.address.sharedUrl, threadId, code }) };
  }),
  createToken: owner.input(NewToken).mutation(({ ctx, input }) => {
    if (input.threadId) ctx.threads.require(input.threadId);
    return { ...ctx.access.createToken(input), mcpUrl: `${ctx.address.sharedUrl}/mcp` };
  }),
  list: owner.query(({ ctx }) => ctx.access.list()),
  watch: owner.subscription(async function* ({ ctx: { access }, signal }): AsyncGenerator<AccessOverview> {
    for await (const _ of access.changes.follow(signal)) yield access.overview();
  }),
  /** A session, or a link that is still unused. */
  revoke: owner.input(z.object({ id: z.string() })).mutation(({ ctx, input }) => ctx.access.revoke(input.id)),
});

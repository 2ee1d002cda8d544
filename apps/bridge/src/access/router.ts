import { NewPairing, NewToken } from "@trestle/protocol/access";
import { z } from "zod";
import { procedure, router } from "../api/trpc.ts";

const owner = procedure("owner", "environment");

export const accessRouter = router({
  pair: owner.input(NewPairing).mutation(({ ctx, input }) => {
    if (input.threadId) ctx.threads.require(input.threadId);
    const { code, expiresAt } = ctx.access.createPairing(input);
    return { url: ctx.address.pairingUrl(code), expiresAt };
  }),
  createToken: owner.input(NewToken).mutation(({ ctx, input }) => {
    if (input.threadId) ctx.threads.require(input.threadId);
    return ctx.access.createToken(input);
  }),
  list: owner.query(({ ctx }) => ctx.access.list()),
  revoke: owner.input(z.object({ id: z.string() })).mutation(({ ctx, input }) => ctx.access.revoke(input.id)),
});

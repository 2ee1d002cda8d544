import { type AccessOverview, NewPairing, NewToken } from "@trestle/protocol/access";
import { formatPairingLink } from "@trestle/protocol/pairing-link";
import { z } from "zod";
import type { Address } from "../../platform/address.ts";
import type { Access } from "../../records/sessions/access.ts";
import type { Threads } from "../../records/threads/threads.ts";
import { procedure, router } from "../trpc/trpc.ts";

const owner = procedure("owner", "environment");

export const accessRouter = (access: Access, address: Address, threads: Threads) =>
  router({
    pair: owner.input(NewPairing).mutation(({ input }) => {
      const { threadId } = input;
      if (threadId) threads.require(threadId);
      const { code, ...link } = access.createPairing(input);
      return { ...link, url: formatPairingLink({ address: address.sharedUrl, threadId, code }) };
    }),
    createToken: owner.input(NewToken).mutation(({ input }) => {
      if (input.threadId) threads.require(input.threadId);
      return { ...access.createToken(input), mcpUrl: `${address.sharedUrl}/mcp` };
    }),
    list: owner.query(() => access.list()),
    watch: owner.subscription(async function* ({ signal }): AsyncGenerator<AccessOverview> {
      for await (const _ of access.changes.follow(signal)) yield access.overview();
    }),
    /** A session, or a link that is still unused. */
    revoke: owner.input(z.object({ id: z.string() })).mutation(({ input }) => access.revoke(input.id)),
  });

import { SshDestination, SshName } from "@trestle/protocol/ssh";
import { z } from "zod";
import type { Tunnels } from "../../features/machines/tunnels.ts";
import { listHosts } from "../../runtime/ssh/config.ts";
import { liveList } from "../trpc/live-list.ts";
import { procedure, router } from "../trpc/trpc.ts";

const owner = procedure("owner", "environment");
const named = owner.input(z.object({ name: z.string() }));
/** Whether the caller shows `screen`, so that SSH may ask its questions. */
const Attended = z.object({ canAnswer: z.boolean().default(false) });

export const sshRouter = (tunnels: Tunnels) =>
  router({
    hosts: owner.query(() => listHosts()),
    list: owner.query(() => tunnels.list()),
    watch: owner.subscription(({ signal }) => liveList(tunnels, () => true, signal)),
    /** Answers once it is connected. On the way, its row asks for `confirm`. */
    add: owner
      .input(Attended.extend({ name: SshName, destination: SshDestination }))
      .mutation(({ ctx, input: { name, destination, canAnswer } }) =>
        tunnels.add(name, destination, { canAnswer, signal: ctx.peer.gone }),
      ),
    confirm: named.mutation(({ input }) => tunnels.require(input.name).confirm()),
    cancel: named.mutation(({ input }) => tunnels.require(input.name).cancel()),
    connect: named.input(Attended).mutation(async ({ ctx, input: { name, canAnswer } }) => {
      const tunnel = tunnels.require(name);
      await tunnel.connect({ canAnswer, signal: ctx.peer.gone });
      return tunnel.row;
    }),
    upgrade: named.input(Attended).mutation(async ({ input: { name, canAnswer } }) => {
      const tunnel = tunnels.require(name);
      await tunnel.upgrade(canAnswer);
      return tunnel.row;
    }),
    remove: named.mutation(({ input }) => tunnels.remove(input.name)),
    /** All that SSH has shown in this sign-in, each time that it grows. */
    screen: named.subscription(async function* ({ input, signal }) {
      const { questions } = tunnels.require(input.name);
      for await (const _ of questions.changes.follow(signal)) yield questions.screen;
    }),
    type: named
      .input(z.object({ text: z.string().max(4000) }))
      .mutation(({ input }) => tunnels.require(input.name).questions.typed.notify(input.text)),
  });

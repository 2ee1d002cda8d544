import { type AgentAnswer, AgentRefusal } from "@trestle/protocol/plugin-agent";
import { messageOf } from "@trestle/protocol/refusal";
import { tracked } from "@trpc/server";
import { z } from "zod";
import { procedure, router } from "../trpc/trpc.ts";
import { ByThread } from "./threads.ts";

// A frame reads its transcript through its sidecar's methods, which only an owner may call.
const owner = procedure("owner", "thread").input(ByThread);

/** A refusal is an answer here, since the plugin's frame acts on its code. */
async function answer(work: () => Promise<unknown>): Promise<AgentAnswer> {
  try {
    await work();
    return null;
  } catch (error) {
    return { code: error instanceof AgentRefusal ? error.reason : "plugin_error", message: messageOf(error) };
  }
}

/** What the page of a thread needs whose agent is a plugin's. */
export const pluginAgentsRouter = router({
  open: owner.mutation(({ ctx, input }) => answer(() => ctx.agentFrames.open(input.threadId))),
  send: owner
    .input(z.object({ text: z.string() }))
    .mutation(({ ctx, input }) => answer(() => ctx.agentFrames.send(input.threadId, input.text))),
  interrupt: owner.mutation(({ ctx, input }) => answer(() => ctx.agentFrames.interrupt(input.threadId))),
  handOff: owner.mutation(({ ctx, input }) => answer(() => ctx.agentFrames.handOff(input.threadId))),
  handBack: owner.mutation(({ ctx, input }) => answer(() => ctx.agentFrames.handBack(input.threadId))),
  follow: owner
    .input(z.object({ lastEventId: z.string().max(100).nullish() }))
    .subscription(async function* ({ ctx, input: { threadId, lastEventId = null }, signal }) {
      ctx.threads.require(threadId);
      for await (const { place, ...batch } of ctx.agentFeeds.follow(threadId, lastEventId, signal))
        yield tracked(place, batch);
    }),
});

import { type AgentAnswer, AgentRefusal } from "@trestle/protocol/plugin-agent";
import { messageOf } from "@trestle/protocol/refusal";
import { tracked } from "@trpc/server";
import { z } from "zod";
import type { AgentFeeds } from "../../agents/drivers/plugin/feeds.ts";
import type { AgentFrameControls } from "../../features/plugins/agent-frames.ts";
import type { Threads } from "../../records/threads/threads.ts";
import { ByThread, procedure, router } from "../trpc/trpc.ts";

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
export const pluginAgentsRouter = (
  agentFeeds: AgentFeeds,
  agentFrames: AgentFrameControls,
  threads: Threads,
) =>
  router({
    open: owner.mutation(({ input }) => answer(() => agentFrames.open(input.threadId))),
    send: owner
      .input(z.object({ text: z.string() }))
      .mutation(({ input }) => answer(() => agentFrames.send(input.threadId, input.text))),
    interrupt: owner.mutation(({ input }) => answer(() => agentFrames.interrupt(input.threadId))),
    handOff: owner.mutation(({ input }) => answer(() => agentFrames.handOff(input.threadId))),
    handBack: owner.mutation(({ input }) => answer(() => agentFrames.handBack(input.threadId))),
    follow: owner
      .input(z.object({ lastEventId: z.string().max(100).nullish() }))
      .subscription(async function* ({ input: { threadId, lastEventId = null }, signal }) {
        threads.require(threadId);
        for await (const { place, ...batch } of agentFeeds.follow(threadId, lastEventId, signal))
          yield tracked(place, batch);
      }),
  });

import { ThreadId } from "@trestle/protocol/thread";
import { z } from "zod";
import type { LandingQueue } from "../../features/landing-queue/landing-queue.ts";
import type { Threads } from "../../records/threads/threads.ts";
import { ByThread, procedure, router } from "../trpc/trpc.ts";

const owner = procedure("owner", "environment");
const ByThreads = z.object({ threadIds: z.array(ThreadId).min(1).max(1000) });

export const landingQueueRouter = (queue: LandingQueue, threads: Threads) =>
  router({
    list: owner.query(() => queue.list()),
    watch: owner.subscription(async function* ({ signal }) {
      for await (const _ of threads.changes.follow(signal)) yield queue.list();
    }),
    add: owner
      .input(ByThreads.extend({ fix: z.boolean().default(true), look: z.boolean().default(true) }))
      .mutation(({ input: { threadIds, ...options } }) => queue.add(threadIds, options)),
    release: owner
      .input(ByThread.extend({ tree: z.string().optional() }))
      .mutation(({ input }) => queue.release(input.threadId, input.tree)),
    remove: owner.input(ByThread).mutation(({ input }) => queue.remove(input.threadId)),
    reorder: owner.input(ByThreads).mutation(({ input }) => queue.reorder(input.threadIds)),
  });

import { NewThread, ThreadId, ThreadSettings, Title } from "@trestle/protocol/thread";
import { z } from "zod";
import { maySee } from "../access/policy.ts";
import { liveList } from "../trpc/live-list.ts";
import { procedure, router } from "../trpc/trpc.ts";

export const ByThread = z.object({ threadId: ThreadId });

const reader = procedure("session", "thread").input(ByThread);
const owner = procedure("owner", "thread").input(ByThread);

export const threadsRouter = router({
  list: procedure("session", "filtered").query(({ ctx }) =>
    ctx.threads.list().filter((thread) => maySee(ctx.session, thread.id)),
  ),
  watch: procedure("read", "filtered").subscription(({ ctx, signal }) =>
    liveList(ctx.threads, (id) => maySee(ctx.session, id), signal),
  ),
  get: reader.query(({ ctx, input }) => ctx.threads.require(input.threadId)),
  watchOne: reader.subscription(async function* ({ ctx, input, signal }) {
    for await (const _ of ctx.threads.changes.follow(signal, input.threadId))
      yield ctx.threads.require(input.threadId);
  }),
  create: procedure("write", "environment")
    .input(NewThread)
    .mutation(({ ctx, input }) => ctx.lifecycle.create(input)),
  rename: owner.input(z.object({ title: Title })).mutation(({ ctx, input }) => {
    ctx.threads.update(input.threadId, { title: input.title });
    return ctx.threads.require(input.threadId);
  }),
  configure: owner.input(ThreadSettings).mutation(({ ctx, input: { threadId, ...settings } }) => {
    ctx.conversations.configure(threadId, settings);
    return ctx.threads.require(threadId);
  }),
  markRead: owner.mutation(({ ctx, input }) => ctx.threads.update(input.threadId, { unread: false })),
  workAtRisk: owner.query(({ ctx, input }) => ctx.lifecycle.workAtRisk(input.threadId)),
  archive: owner.mutation(({ ctx, input }) => ctx.lifecycle.archive(input.threadId)),
  restore: owner.mutation(({ ctx, input }) => ctx.lifecycle.restore(input.threadId)),
  destroy: owner.mutation(({ ctx, input }) => ctx.lifecycle.destroy(input.threadId)),
});

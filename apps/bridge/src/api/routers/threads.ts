import { NewThread, PlannedThread, ThreadSettings, Title } from "@trestle/protocol/thread";
import { z } from "zod";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { ModeChanges } from "../../features/sandbox/modes.ts";
import type { ThreadLifecycle } from "../../features/threads/lifecycle.ts";
import type { Standings } from "../../features/threads/standings.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import { maySee } from "../access/policy.ts";
import { keptInSandbox } from "../access/sandbox-rule.ts";
import { liveList } from "../trpc/live-list.ts";
import { ByThread, procedure, router } from "../trpc/trpc.ts";

const reader = procedure("session", "thread").input(ByThread);
const owner = procedure("owner", "thread").input(ByThread);

export const threadsRouter = (
  checkouts: Checkouts,
  conversations: Conversations,
  lifecycle: ThreadLifecycle,
  modes: ModeChanges,
  standings: Standings,
  threads: Threads,
) =>
  router({
    list: procedure("session", "filtered").query(({ ctx }) =>
      threads.list().filter((thread) => maySee(ctx.session, thread.id)),
    ),
    watch: procedure("read", "filtered").subscription(({ ctx, signal }) =>
      liveList(threads, (id) => maySee(ctx.session, id), signal),
    ),
    get: reader.query(({ input }) => threads.require(input.threadId)),
    /** As `get`, but with what git says now. */
    report: reader.query(({ input }) => standings.report(input.threadId)),
    watchOne: reader.subscription(async function* ({ input, signal }) {
      for await (const _ of threads.changes.follow(signal, input.threadId))
        yield threads.require(input.threadId);
    }),
    create: procedure("delegate", "environment")
      .input(NewThread)
      .mutation(({ ctx, input }) => lifecycle.create(keptInSandbox(ctx.session, threads, input))),
    /** Readies a worktree and an agent for `create` with the same id. They go again when this ends. */
    prepare: procedure("owner", "environment")
      .input(PlannedThread)
      .subscription(({ input, signal }) => lifecycle.prepare(input, signal)),
    rename: owner.input(z.object({ title: Title })).mutation(({ input }) => {
      conversations.rename(input.threadId, input.title);
      return threads.require(input.threadId);
    }),
    configure: owner
      .input(ThreadSettings.extend({ provider: z.string().optional() }))
      .mutation(async ({ input: { threadId, provider, ...settings } }) => {
        if (provider !== undefined) await conversations.handOn(threadId, provider);
        await modes.configure(threadId, settings);
        return threads.require(threadId);
      }),
    markRead: owner.mutation(({ input }) => threads.update(input.threadId, { unread: false })),
    mark: owner
      .input(
        z.object({
          unread: z.boolean().optional(),
          pinned: z.boolean().optional(),
          snoozedUntil: z.int().nullish(),
        }),
      )
      .mutation(({ input: { threadId, ...marks } }) => threads.update(threads.require(threadId).id, marks)),
    workAtRisk: owner.query(({ input }) => lifecycle.workAtRisk(input.threadId)),
    archive: owner.mutation(({ input }) => lifecycle.archive(input.threadId)),
    restore: owner.mutation(({ input }) => lifecycle.restore(input.threadId)),
    diskUse: owner.query(async ({ input }) =>
      (await import("../../features/threads/disk.ts")).worktreeUse(
        checkouts,
        standings,
        threads,
        input.threadId,
      ),
    ),
    free: owner.mutation(({ input }) => lifecycle.free(input.threadId)),
    destroy: owner.mutation(({ input }) => lifecycle.destroy(input.threadId)),
  });

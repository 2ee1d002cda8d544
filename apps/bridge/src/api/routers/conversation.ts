import { Answer } from "@trestle/protocol/answer";
import { Message, PromptText } from "@trestle/protocol/thread";
import { z } from "zod";
import type { Providers } from "../../agents/providers/providers.ts";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { RequestHooks } from "../../features/plugins/request-hooks.ts";
import type { Access } from "../../records/sessions/access.ts";
import type { Threads } from "../../records/threads/threads.ts";
import { detailFor } from "../access/redact.ts";
import { requireNoWayOut } from "../access/sandbox-rule.ts";
import { ByThread, procedure, router } from "../trpc/trpc.ts";

const owner = procedure("owner", "thread").input(ByThread);

export const conversationRouter = (
  access: Access,
  conversations: Conversations,
  providers: Providers,
  requestHooks: RequestHooks,
  threads: Threads,
) =>
  router({
    watch: procedure("read", "thread")
      .input(ByThread)
      .subscription(async function* ({ ctx, input: { threadId }, signal }) {
        const leave = access.presence.enter(ctx.session.id, threadId);
        try {
          for await (const _ of conversations.changes.follow(signal, threadId))
            yield detailFor(ctx.session, conversations.detail(threadId));
        } finally {
          leave();
        }
      }),
    send: procedure("delegate", "thread")
      .input(ByThread.extend({ message: Message }))
      .mutation(({ ctx, input }) => {
        requireNoWayOut(ctx.session, threads, input.threadId);
        conversations.send(input.threadId, input.message);
      }),
    retry: owner.mutation(({ input }) => {
      providers.refresh();
      conversations.retry(input.threadId);
    }),
    goOnAtReset: owner
      .input(z.object({ goesOn: z.boolean() }))
      .mutation(({ input }) => conversations.goOnAtReset(input.threadId, input.goesOn)),
    /** The user will not go on with a turn that was cut off. */
    dismiss: owner.mutation(({ input: { threadId } }) => {
      if (threads.require(threadId).halt === "cut-off") conversations.clearHalt(threadId);
    }),
    stopBackground: owner
      .input(z.object({ id: z.string() }))
      .mutation(({ input }) => conversations.stopBackground(input.threadId, input.id)),
    interrupt: owner
      .input(z.object({ turn: z.int().optional() }))
      .mutation(({ input }) => conversations.stop(input.threadId, input.turn)),
    requests: owner.query(({ input }) => conversations.requests(input.threadId)),
    answer: owner.input(Answer).mutation(({ input }) => conversations.answer(input.threadId, input)),
    alwaysAllow: owner
      .input(z.object({ requestId: z.string(), pluginId: z.string() }))
      .mutation(({ input }) => requestHooks.alwaysAllow(input.threadId, input.requestId, input.pluginId)),
    editQueued: owner
      .input(z.object({ messageId: z.string(), text: PromptText }))
      .mutation(({ input }) => conversations.editQueued(input.threadId, input.messageId, input.text)),
    steerQueued: owner
      .input(z.object({ messageId: z.string() }))
      .mutation(({ input }) => conversations.steerQueued(input.threadId, input.messageId)),
    removeQueued: owner
      .input(z.object({ messageId: z.string() }))
      .mutation(({ input }) => conversations.removeQueued(input.threadId, input.messageId)),
  });

import { Message, PromptText } from "@trestle/protocol/thread";
import { z } from "zod";
import { procedure, router } from "../trpc/trpc.ts";
import { ByThread } from "./threads.ts";

const owner = procedure("owner", "thread").input(ByThread);
const Choice = z.union([z.enum(["approve", "reject"]), z.object({ optionId: z.string() })]);

export const conversationRouter = router({
  watch: procedure("read", "thread")
    .input(ByThread)
    .subscription(async function* ({ ctx, input: { threadId }, signal }) {
      const leave = ctx.access.presence.enter(ctx.session.id, threadId);
      try {
        for await (const _ of ctx.conversations.changes.follow(signal, threadId))
          yield ctx.conversations.detail(threadId);
      } finally {
        leave();
      }
    }),
  send: procedure("write", "thread")
    .input(ByThread.extend({ message: Message }))
    .mutation(({ ctx, input }) => ctx.conversations.send(input.threadId, input.message)),
  retry: owner.mutation(({ ctx, input }) => {
    ctx.providers.refresh();
    ctx.conversations.retry(input.threadId);
  }),
  /** The user will not go on with a turn that was cut off. */
  dismiss: owner.mutation(({ ctx, input: { threadId } }) => {
    if (ctx.threads.require(threadId).halt === "cut-off") ctx.conversations.clearHalt(threadId);
  }),
  interrupt: owner
    .input(z.object({ turn: z.int().optional() }))
    .mutation(({ ctx, input }) => ctx.conversations.stop(input.threadId, input.turn)),
  requests: owner.query(({ ctx, input }) => ctx.conversations.requests(input.threadId)),
  answer: owner
    .input(z.object({ requestId: z.string().optional(), choice: Choice }))
    .mutation(({ ctx, input }) => ctx.conversations.answer(input.threadId, input)),
  editQueued: owner
    .input(z.object({ messageId: z.string(), text: PromptText }))
    .mutation(({ ctx, input }) => ctx.conversations.editQueued(input.threadId, input.messageId, input.text)),
  removeQueued: owner
    .input(z.object({ messageId: z.string() }))
    .mutation(({ ctx, input }) => ctx.conversations.removeQueued(input.threadId, input.messageId)),
});

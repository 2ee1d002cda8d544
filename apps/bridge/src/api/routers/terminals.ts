import { Refusal } from "@trestle/protocol/refusal";
import { type Terminal, TerminalInput, TerminalLook, TerminalPlace } from "@trestle/protocol/terminal";
import { Title } from "@trestle/protocol/thread";
import { z } from "zod";
import { maySee } from "../access/policy.ts";
import { type Context, procedure, router } from "../trpc/trpc.ts";
import { ByThread } from "./threads.ts";

const ByTerminal = ByThread.extend({ id: z.string() });

/** Access is checked by thread, so the terminal must be that thread's. */
const forTerminal = (access: "read" | "owner") =>
  procedure(access, "thread")
    .input(ByTerminal)
    .use(({ ctx, input, next }) =>
      next({ ctx: { terminal: ctx.terminals.require(input.id, input.threadId) } }),
    );

const reader = forTerminal("read");
const owner = forTerminal("owner");

async function restart(ctx: Context, { id, threadId, purpose }: Terminal): Promise<void> {
  if (purpose === "setup" || purpose === "run") await ctx.scripts.start(threadId, purpose, { again: true });
  else if (purpose !== "agent") await ctx.terminals.restart(id);
  else {
    await ctx.terminals.stop(id);
    await ctx.lifecycle.restore(threadId);
  }
}

export const terminalsRouter = router({
  list: procedure("read", "filtered").query(({ ctx }) =>
    ctx.terminals.list().filter(({ threadId }) => maySee(ctx.session, threadId)),
  ),
  watch: procedure("read", "thread")
    .input(ByThread)
    .subscription(async function* ({ ctx, input: { threadId }, signal }) {
      for await (const _ of ctx.terminals.changes.follow(signal, threadId))
        yield ctx.terminals.list(threadId);
    }),
  open: procedure("owner", "thread")
    .input(
      ByThread.extend({
        place: TerminalPlace.optional(),
        label: Title.optional(),
        look: TerminalLook.optional(),
      }),
    )
    .mutation(({ ctx, input }) => ctx.terminals.open({ ...input, purpose: "shell" })),
  follow: reader.subscription(({ ctx, signal }) => ctx.terminals.screens.follow(ctx.terminal, signal)),
  /** A query, since it is part of watching, which guests do too. */
  acknowledge: reader
    .input(z.object({ receipt: z.uuid() }))
    .query(({ ctx, input }) => ctx.terminals.screens.acknowledge(input.id, input.receipt)),
  read: reader
    .input(z.object({ lines: z.int().positive().optional() }))
    .query(async ({ ctx, input }) => ({ text: await ctx.terminals.screens.read(input.id, input.lines) })),
  type: owner
    .input(z.object({ data: TerminalInput }))
    .mutation(({ ctx, input }) => ctx.terminals.screens.type(input.id, input.data)),
  show: owner
    .input(z.object({ look: TerminalLook }))
    .mutation(({ ctx, input }) => ctx.terminals.screens.show(ctx.terminal, input.look)),
  rename: owner
    .input(z.object({ label: Title }))
    .mutation(({ ctx, input }) => ctx.terminals.update(input.id, { label: input.label })),
  move: owner
    .input(z.object({ place: TerminalPlace }))
    .mutation(({ ctx, input }) => ctx.terminals.update(input.id, { place: input.place })),
  stop: owner.mutation(({ ctx, input }) => ctx.terminals.stop(input.id)),
  restart: owner.mutation(({ ctx }) => restart(ctx, ctx.terminal)),
  /** Starts an exited agent without its resume command, for when it has nothing to resume. */
  startAfresh: owner.mutation(({ ctx, input }) => {
    if (ctx.terminal.purpose === "agent") ctx.threads.update(input.threadId, { agentConversation: null });
    return restart(ctx, ctx.terminal);
  }),
  close: owner.mutation(({ ctx, input }) => {
    if (ctx.terminal.purpose === "agent")
      throw new Refusal("BAD_REQUEST", "This is the agent's terminal. Archive its thread to close it.");
    return ctx.terminals.close(input.id);
  }),
  /** For "stop --all". */
  endAll: procedure("owner", "environment").mutation(({ ctx }) => ctx.terminals.endAll()),
});

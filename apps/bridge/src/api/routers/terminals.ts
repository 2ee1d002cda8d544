import { Refusal } from "@trestle/protocol/refusal";
import { type Terminal, TerminalInput, TerminalLook, TerminalPlace } from "@trestle/protocol/terminal";
import { Title } from "@trestle/protocol/thread";
import { z } from "zod";
import type { ProjectScripts } from "../../features/setup/scripts.ts";
import type { ThreadLifecycle } from "../../features/threads/lifecycle.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Terminals } from "../../runtime/terminals/terminals.ts";
import { mayWatch } from "../access/policy.ts";
import { ByThread, procedure, router } from "../trpc/trpc.ts";

const ByTerminal = ByThread.extend({ id: z.string() });

export function terminalsRouter(
  lifecycle: ThreadLifecycle,
  scripts: ProjectScripts,
  terminals: Terminals,
  threads: Threads,
) {
  /** Access is checked by thread, so the terminal must be that thread's. */
  const forTerminal = (access: "read" | "owner") =>
    procedure(access, "thread")
      .input(ByTerminal)
      .use(({ ctx, input, next }) => {
        const terminal = terminals.require(input.id, input.threadId);
        if (!mayWatch(ctx.session, terminal))
          throw new Refusal("FORBIDDEN", "Only the owner sees a sign-in.");
        return next({ ctx: { terminal } });
      });

  const reader = forTerminal("read");
  const owner = forTerminal("owner");

  async function restart({ id, threadId, purpose }: Terminal): Promise<void> {
    if (purpose === "setup" || purpose === "run") await scripts.start(threadId, purpose, { again: true });
    else if (purpose !== "agent") await terminals.restart(id);
    else {
      await terminals.stop(id);
      await lifecycle.restore(threadId);
    }
  }

  return router({
    list: procedure("read", "filtered").query(({ ctx }) =>
      terminals.list().filter((terminal) => mayWatch(ctx.session, terminal)),
    ),
    watch: procedure("read", "thread")
      .input(ByThread)
      .subscription(async function* ({ ctx, input: { threadId }, signal }) {
        for await (const _ of terminals.changes.follow(signal, threadId))
          yield terminals.list(threadId).filter((terminal) => mayWatch(ctx.session, terminal));
      }),
    open: procedure("owner", "thread")
      .input(
        ByThread.extend({
          place: TerminalPlace.optional(),
          label: Title.optional(),
          look: TerminalLook.optional(),
        }),
      )
      .mutation(({ input }) => terminals.open({ ...input, purpose: "shell" })),
    follow: reader.subscription(({ ctx, signal }) => terminals.screens.follow(ctx.terminal, signal)),
    /** A query, since it is part of watching, which guests do too. */
    acknowledge: reader
      .input(z.object({ receipt: z.uuid() }))
      .query(({ input }) => terminals.screens.acknowledge(input.id, input.receipt)),
    read: reader
      .input(z.object({ lines: z.int().positive().optional() }))
      .query(async ({ input }) => ({ text: await terminals.screens.read(input.id, input.lines) })),
    type: owner
      .input(z.object({ data: TerminalInput }))
      .mutation(({ input }) => terminals.screens.type(input.id, input.data)),
    show: owner
      .input(z.object({ look: TerminalLook }))
      .mutation(({ ctx, input }) => terminals.screens.show(ctx.terminal, input.look)),
    rename: owner
      .input(z.object({ label: Title }))
      .mutation(({ input }) => terminals.update(input.id, { label: input.label })),
    move: owner
      .input(z.object({ place: TerminalPlace }))
      .mutation(({ input }) => terminals.update(input.id, { place: input.place })),
    stop: owner.mutation(({ input }) => terminals.stop(input.id)),
    restart: owner.mutation(({ ctx }) => restart(ctx.terminal)),
    /** Starts an exited agent without its resume command, for when it has nothing to resume. */
    startAfresh: owner.mutation(({ ctx, input }) => {
      if (ctx.terminal.purpose === "agent") threads.update(input.threadId, { agentConversation: null });
      return restart(ctx.terminal);
    }),
    close: owner.mutation(({ ctx, input }) => {
      if (ctx.terminal.purpose === "agent")
        throw new Refusal("BAD_REQUEST", "This is the agent's terminal. Archive its thread to close it.");
      return terminals.close(input.id);
    }),
    /** For "stop --all". */
    endAll: procedure("owner", "environment").mutation(() => terminals.endAll()),
  });
}

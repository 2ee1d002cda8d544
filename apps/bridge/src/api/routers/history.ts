import { ExportFormat } from "@trestle/protocol/conversation";
import { Unclaimed } from "@trestle/protocol/review";
import { Message, ThreadId } from "@trestle/protocol/thread";
import { z } from "zod";
import { exportThread } from "../../features/history/export.ts";
import type { Forks } from "../../features/history/forks.ts";
import type { Imports } from "../../features/history/imports.ts";
import type { Rewinds } from "../../features/history/rewinds.ts";
import type { TurnUndo } from "../../features/review/undo.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TurnStore } from "../../records/turns.ts";
import { ByThread, procedure, router } from "../trpc/trpc.ts";

const owner = procedure("owner", "thread").input(ByThread);
const ofAgent = procedure("owner", "environment").input(
  z.object({ projectId: z.string(), provider: z.string() }),
);
const unclaimed = Unclaimed.default("refuse");

export const historyRouter = (
  forks: Forks,
  imports: Imports,
  rewinds: Rewinds,
  threads: Threads,
  transcripts: Transcripts,
  turns: TurnStore,
  undo: TurnUndo,
) =>
  router({
    rewind: owner
      .input(z.object({ turn: z.int(), unclaimed, message: Message.optional() }))
      .mutation(({ input }) => rewinds.rewind(input.threadId, input.turn, input.unclaimed, input.message)),
    /** Takes back the rewind that a notice tells of. Without one, it is the latest rewind or undo. */
    redo: owner
      .input(z.object({ notice: z.int().optional(), unclaimed }))
      .mutation(({ input: { threadId, ...input } }) => {
        const latest = rewinds.latest(threadId);
        const notice =
          input.notice ?? (latest && latest.at >= undo.lastUndoneAt(threadId) ? latest.notice : undefined);
        return notice === undefined
          ? undo.redo(threadId, undefined)
          : rewinds.takeBack(threadId, notice, input.unclaimed);
      }),
    fork: owner
      .input(z.object({ id: ThreadId, turn: z.int().optional(), provider: z.string().optional() }))
      .mutation(({ input }) => forks.fork(input)),
    importable: ofAgent.query(({ input }) => imports.list(input)),
    import: ofAgent
      .input(z.object({ id: ThreadId, conversation: z.string().max(500) }))
      .mutation(({ input }) => imports.import(input, input.conversation, input.id)),
    export: owner.input(z.object({ format: ExportFormat })).query(async ({ input }) => ({
      text: await exportThread(transcripts, turns, threads.require(input.threadId), input.format),
    })),
  });

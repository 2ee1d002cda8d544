import { FilePath } from "@trestle/protocol/review";
import { TextSearch } from "@trestle/protocol/text-search";
import { z } from "zod";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import { ThreadFiles } from "../../workspace/files/browse.ts";
import { ByThread, type Context, procedure, router } from "../trpc/trpc.ts";

const reader = procedure("read", "thread").input(ByThread);
const byPath = reader.input(z.object({ path: FilePath }));

export function filesRouter(checkouts: Checkouts, threads: Threads) {
  const filesFor = ({ session }: Context): ThreadFiles =>
    new ThreadFiles(checkouts, threads, session.role === "owner");
  return router({
    list: byPath.query(({ ctx, input }) => filesFor(ctx).list(input.threadId, input.path)),
    read: byPath.query(({ ctx, input }) => filesFor(ctx).read(input.threadId, input.path)),
    locate: byPath.query(({ ctx, input }) => filesFor(ctx).locate(input.threadId, input.path)),
    grep: reader
      .input(TextSearch)
      .subscription(({ ctx, input, signal }) => filesFor(ctx).grep(input.threadId, input, signal)),
    search: reader
      .input(z.object({ query: z.string().max(200) }))
      .query(({ ctx, input }) => filesFor(ctx).find(input.threadId, input.query)),
  });
}

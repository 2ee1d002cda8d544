import { FilePath } from "@trestle/protocol/review";
import { z } from "zod";
import { procedure, router } from "../trpc/trpc.ts";
import { ByThread } from "./threads.ts";

const reader = procedure("read", "thread").input(ByThread);
const byPath = reader.input(z.object({ path: FilePath }));
const browse = (): Promise<typeof import("../../workspace/files/browse.ts")> => import("../../workspace/files/browse.ts");

export const filesRouter = router({
  list: byPath.query(async ({ ctx, input }) => (await browse()).listFolder(ctx, input.threadId, input.path)),
  read: byPath.query(async ({ ctx, input }) => (await browse()).readFile(ctx, input.threadId, input.path)),
  locate: byPath.query(async ({ ctx, input }) => (await browse()).locate(ctx, input.threadId, input.path)),
  search: reader
    .input(z.object({ query: z.string().max(200) }))
    .query(async ({ ctx, input }) => (await browse()).findFiles(ctx, input.threadId, input.query)),
});

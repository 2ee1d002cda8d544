import { LIMITS, MiB } from "@trestle/protocol/limits";
import { FilePath } from "@trestle/protocol/review";
import { TextSearch } from "@trestle/protocol/text-search";
import { z } from "zod";
import type { Editing } from "../../features/editing/editing.ts";
import type { ThreadFiles } from "../../workspace/files/browse.ts";
import { ByThread, type Context, procedure, router } from "../trpc/trpc.ts";

const ByPath = ByThread.extend({ path: FilePath });
const Text = z
  .string()
  .max(LIMITS.viewedFileBytes, `A file of more than ${LIMITS.viewedFileBytes / MiB} MB cannot be saved here`);

const reader = procedure("read", "thread").input(ByThread);
const byPath = reader.input(ByPath);
const editor = procedure("owner", "thread").input(ByPath);

export function filesRouter(editing: Editing, files: Record<"owner" | "guest", ThreadFiles>) {
  const filesFor = ({ session }: Context): ThreadFiles => files[session.role === "owner" ? "owner" : "guest"];
  return router({
    list: byPath.query(({ ctx, input }) => filesFor(ctx).list(input.threadId, input.path)),
    read: byPath.query(({ ctx, input }) => filesFor(ctx).read(input.threadId, input.path)),
    watch: byPath.subscription(({ ctx, input, signal }) =>
      filesFor(ctx).watch(input.threadId, input.path, signal),
    ),
    locate: byPath.query(({ ctx, input }) => filesFor(ctx).locate(input.threadId, input.path)),
    grep: reader
      .input(TextSearch)
      .subscription(({ ctx, input, signal }) => filesFor(ctx).grep(input.threadId, input, signal)),
    search: reader
      .input(z.object({ query: z.string().max(200) }))
      .query(({ ctx, input }) => filesFor(ctx).find(input.threadId, input.query)),

    save: editor
      .input(z.object({ version: z.string().nullable(), text: Text }))
      .mutation(({ input }) => editing.save(input.threadId, input.path, input.version, input.text)),
    merge: editor
      .input(z.object({ base: Text, text: Text }))
      .query(({ input }) => editing.merge(input.threadId, input.path, input.base, input.text)),
    create: editor
      .input(z.object({ kind: z.enum(["file", "folder"]) }))
      .mutation(({ input }) => editing.create(input.threadId, input.path, input.kind)),
    rename: editor
      .input(z.object({ to: FilePath }))
      .mutation(({ input }) => editing.rename(input.threadId, input.path, input.to)),
    remove: editor.mutation(({ input }) => editing.remove(input.threadId, input.path)),
  });
}

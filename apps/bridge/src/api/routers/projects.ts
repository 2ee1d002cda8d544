import { Title } from "@trestle/protocol/thread";
import { z } from "zod";
import { isConfined } from "../access/policy.ts";
import { liveList } from "../trpc/live-list.ts";
import { type Context, procedure, router } from "../trpc/trpc.ts";
import { listFolders } from "../../platform/folders.ts";

const owner = procedure("owner", "environment");
const reader = procedure("read", "filtered");
const ById = z.object({ projectId: z.string() });

/** A guest of one thread sees that thread's project and no other. */
function visibleTo({ session, threads }: Context): (id: string) => boolean {
  return (id) => !isConfined(session) || threads.find(session.threadId ?? "")?.projectId === id;
}

export const projectsRouter = router({
  list: procedure("session", "filtered").query(({ ctx }) =>
    ctx.projects.list().filter((project) => visibleTo(ctx)(project.id)),
  ),
  watch: reader.subscription(({ ctx, signal }) => liveList(ctx.projects, visibleTo(ctx), signal)),
  add: owner.input(z.object({ path: z.string() })).mutation(({ ctx, input }) => ctx.projects.add(input.path)),
  update: owner
    .input(ById.extend({ name: Title.optional(), hidden: z.boolean().optional() }))
    .mutation(({ ctx, input: { projectId, ...change } }) => ctx.projects.update(projectId, change)),
  remove: owner.input(ById).mutation(({ ctx, input }) => ctx.lifecycle.removeProject(input.projectId)),
  branches: owner.input(ById).query(({ ctx, input }) => ctx.projects.branches(input.projectId)),
  browse: owner
    .input(z.object({ path: z.string(), filter: z.string().default("") }))
    .query(({ input }) => listFolders(input.path, input.filter)),
  searchFiles: owner
    .input(ById.extend({ threadId: z.string().optional(), query: z.string().max(200) }))
    .query(async ({ ctx, input: { projectId, threadId, query } }) => {
      const folder = threadId ? ctx.threads.require(threadId).cwd : ctx.projects.require(projectId).path;
      return (await import("../../workspace/files/search.ts")).searchFiles(folder, query);
    }),
});

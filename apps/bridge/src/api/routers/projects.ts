import { join } from "node:path";
import { LIMITS } from "@trestle/protocol/limits";
import type { ProjectMarks } from "@trestle/protocol/project";
import { LandMethod } from "@trestle/protocol/review";
import { Title } from "@trestle/protocol/thread";
import { z } from "zod";
import type { ThreadLifecycle } from "../../features/threads/lifecycle.ts";
import type { ProjectMover } from "../../features/threads/project-move.ts";
import { listFolders, resolveFolder } from "../../platform/folders.ts";
import { runJob } from "../../platform/jobs.ts";
import type { Projects } from "../../records/projects/projects.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { searchFiles } from "../../workspace/files/search.ts";
import { findRepositories, requireRepositories } from "../../workspace/git/folder-of-repositories.ts";
import { branchesIn } from "../../workspace/git/repository.ts";
import { isConfined } from "../access/policy.ts";
import { liveList } from "../trpc/live-list.ts";
import { ByRepository, type Context, procedure, router } from "../trpc/trpc.ts";

const owner = procedure("owner", "environment");
const reader = procedure("read", "filtered");
const ById = z.object({ projectId: z.string() });

/** A guest of one thread sees that thread's project and no other. */
function visibleTo({ session }: Context, threads: Threads): (id: string) => boolean {
  return (id) => !isConfined(session) || threads.find(session.threadId ?? "")?.projectId === id;
}

export const projectsRouter = (
  lifecycle: ThreadLifecycle,
  mover: ProjectMover,
  projects: Projects,
  threads: Threads,
) =>
  router({
    list: procedure("session", "filtered").query(({ ctx }) =>
      projects.list().filter((project) => visibleTo(ctx, threads)(project.id)),
    ),
    watch: reader.subscription(({ ctx, signal }) => liveList(projects, visibleTo(ctx, threads), signal)),
    add: owner
      .input(
        z.object({
          path: z.string(),
          repositories: z.array(z.string()).max(LIMITS.repositoriesPerProject).optional(),
        }),
      )
      .mutation(async ({ input: { path, repositories: named } }) => {
        const repositories = named && (await requireRepositories(await resolveFolder(path), named));
        const project = await projects.add(path);
        return repositories ? projects.update(project.id, { repositories }) : project;
      }),
    /** A project whose folder cannot be read has none. */
    marks: owner.query(async (): Promise<ProjectMarks[]> => {
      const { marksOf } = await import("../../workspace/transfer/identity.ts");
      const all: ProjectMarks[] = [];
      for (const { id, path, repositories } of projects.list())
        all.push({
          projectId: id,
          marks: repositories.length > 0 ? [] : await marksOf(path).catch(() => []),
        });
      return all;
    }),
    /** What a folder offers to be made of. */
    repositoriesIn: owner
      .input(z.object({ path: z.string() }))
      .query(async ({ input }) => findRepositories(await resolveFolder(input.path))),
    update: owner
      .input(
        ById.extend({
          name: Title.optional(),
          hidden: z.boolean().optional(),
          checksTurns: z.boolean().optional(),
          landBy: LandMethod.optional(),
        }),
      )
      .mutation(({ input: { projectId, ...change } }) => projects.update(projectId, change)),
    move: owner
      .input(ById.extend({ path: z.string() }))
      .mutation(({ input }) => mover.move(input.projectId, input.path)),
    remove: owner.input(ById).mutation(({ input }) => lifecycle.removeProject(input.projectId)),
    branches: owner
      .input(ById.extend(ByRepository.shape))
      .query(({ input: { projectId, repository = "" } }) => {
        const project = projects.require(projectId);
        const one = { ...project, path: join(project.path, repository), repositories: [] };
        return branchesIn(project.repositories.includes(repository) ? one : project);
      }),
    browse: owner
      .input(z.object({ path: z.string(), filter: z.string().default("") }))
      .query(({ input }) => listFolders(input.path, input.filter)),
    searchFiles: owner
      .input(ById.extend({ threadId: z.string().optional(), query: z.string().max(200) }))
      .query(async ({ input: { projectId, threadId, query } }) => {
        const thread = threadId ? threads.require(threadId) : undefined;
        const { path, repositories } = projects.require(projectId);
        return runJob<typeof searchFiles>(
          "searchFiles",
          thread?.cwd ?? path,
          thread?.repositories ?? repositories,
          query,
        );
      }),
  });

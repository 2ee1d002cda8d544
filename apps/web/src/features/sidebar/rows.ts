import type { Project } from "@trestle/protocol/project";
import type { Thread } from "@trestle/protocol/thread";
import type { Environment } from "../../client/environment.ts";
import { layout } from "../../workbench/layout.ts";
import { isOpenThread, needsYou } from "../../workbench/thread-state.tsx";

type RowKind = "needs-you" | "urgent" | "environment" | "project" | "thread" | "no-threads" | "no-projects";

/** A kind, an environment's id and an id in it. Rows are strings, so that one that stays keeps its element. */
export type RowKey = `${RowKind} ${string} ${string}`;

/** Newest first by creation, so that a thread keeps its place while agents work. */
function groups({ projects, threads }: Environment): { project: Project; threads: Thread[] }[] {
  const visible = projects.rows().filter((project) => !project.hidden);
  const byProject = new Map(visible.map((project) => [project.id, { project, threads: [] as Thread[] }]));
  const open = threads.snapshot().filter(isOpenThread);
  for (const thread of open.sort((a, b) => b.createdAt - a.createdAt))
    byProject.get(thread.projectId)?.threads.push(thread);
  return [...byProject.values()];
}

export function threadsInSidebarOrder(environment: Environment): Thread[] {
  return groups(environment).flatMap((group) => group.threads);
}

export function urgentRows(environments: Environment[]): RowKey[] {
  const rows = environments.flatMap(({ id, threads }) =>
    threads
      .snapshot()
      .filter(needsYou)
      .map((thread): RowKey => `urgent ${id} ${thread.id}`),
  );
  return rows.length > 0 ? ["needs-you  ", ...rows] : [];
}

export function projectRows(environment: Environment): RowKey[] {
  const row = (kind: RowKind, id = ""): RowKey => `${kind} ${environment.id} ${id}`;
  const rows = groups(environment).flatMap(({ project, threads }) => {
    const own =
      threads.length > 0 ? threads.map(({ id }) => row("thread", id)) : [row("no-threads", project.id)];
    return [row("project", project.id), ...(layout.collapsedProjects.includes(project.id) ? [] : own)];
  });
  const isEmpty = rows.length === 0 && environment.projects.fresh();
  return [row("environment"), ...(isEmpty ? [row("no-projects")] : rows)];
}

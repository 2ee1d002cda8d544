import type { Project } from "@trestle/protocol/project";
import type { Thread } from "@trestle/protocol/thread";
import type { Environment } from "../environments/environment.ts";
import { layout } from "../shell/layout.ts";
import { isOpenThread, needsYou } from "../threads/thread-state.tsx";

/** Rows are strings, so that a row that stays in the list keeps its element. */
export type RowKey =
  `heading ${"Needs you" | "Projects"}` | `${"urgent" | "project" | "thread" | "empty"} ${string}`;

/** Newest first by creation, so that a thread keeps its place while agents work. */
function groups({ projects, threads }: Environment): { project: Project; threads: Thread[] }[] {
  const visible = projects.rows().filter((project) => !project.hidden);
  const byProject = new Map(visible.map((project) => [project.id, { project, threads: [] as Thread[] }]));
  const open = threads.rows().filter(isOpenThread);
  for (const thread of open.sort((a, b) => b.createdAt - a.createdAt))
    byProject.get(thread.projectId)?.threads.push(thread);
  return [...byProject.values()];
}

export function threadsInSidebarOrder(environment: Environment): Thread[] {
  return groups(environment).flatMap((group) => group.threads);
}

export function urgentRows({ threads }: Environment): RowKey[] {
  const rows = threads
    .rows()
    .filter(needsYou)
    .map(({ id }): RowKey => `urgent ${id}`);
  return rows.length > 0 ? ["heading Needs you", ...rows] : [];
}

export function projectRows(environment: Environment): RowKey[] {
  const rows = groups(environment).flatMap(({ project, threads }): RowKey[] => {
    const own: RowKey[] =
      threads.length > 0 ? threads.map(({ id }): RowKey => `thread ${id}`) : [`empty ${project.id}`];
    return [`project ${project.id}`, ...(layout.collapsedProjects.includes(project.id) ? [] : own)];
  });
  return ["heading Projects", ...rows];
}

import type { Thread } from "@trestle/protocol/thread";
import type { Environment } from "../../client/environment.ts";
import { layout } from "../../workbench/layout.ts";
import { isOpenThread, isSnoozed, needsYou } from "../../workbench/thread-state.tsx";
import { isFiltering, passesFilter, showsSnoozed } from "./triage.ts";

type Heading = "needs-you" | "pinned" | "snoozed" | "no-match";
type RowKind = Heading | "urgent" | "environment" | "project" | "thread" | "no-threads" | "no-projects";

/** A kind, an environment's id and an id in it. Rows are strings, so that one that stays keeps its element. */
export type RowKey = `${RowKind} ${string} ${string}`;

const sectionOf = (thread: Thread): string =>
  isSnoozed(thread) ? "snoozed" : thread.pinned ? "pinned" : thread.projectId;

/** By project, but for pinned and snoozed ones. Newest first by creation, so that a thread keeps its place while agents work. */
function sections(environment: Environment): Map<string, Thread[]> {
  const visible = environment.projects.rows().filter((project) => !project.hidden);
  const found = new Map<string, Thread[]>(
    ["pinned", ...visible.map(({ id }) => id), "snoozed"].map((name) => [name, []]),
  );
  const open = environment.threads
    .snapshot()
    .filter((thread) => isOpenThread(thread) && found.has(thread.projectId));
  for (const thread of open.sort((a, b) => b.createdAt - a.createdAt))
    if (passesFilter(environment, thread)) found.get(sectionOf(thread))?.push(thread);
  return found;
}

export function threadsInSidebarOrder(environment: Environment): Thread[] {
  return [...sections(environment)].flatMap(([name, threads]) => (name === "snoozed" ? [] : threads));
}

function urgentRows(environments: Environment[]): RowKey[] {
  const rows = environments
    .filter(({ isAway, isOwner }) => isOwner && !isAway())
    .flatMap(({ id, threads }) =>
      threads
        .snapshot()
        .filter(needsYou)
        .map((thread): RowKey => `urgent ${id} ${thread.id}`),
    );
  return rows.length > 0 && !isFiltering() ? ["needs-you  ", ...rows] : [];
}

export function listRows(environments: Environment[]): RowKey[] {
  const apart: Record<"pinned" | "snoozed", RowKey[]> = { pinned: [], snoozed: [] };
  const projects = environments.flatMap((environment) => {
    const row = (kind: RowKind, id = ""): RowKey => `${kind} ${environment.id} ${id}`;
    const rows = [...sections(environment)].flatMap(([name, threads]) => {
      const own = threads.map(({ id }) => row("thread", id));
      if (name === "pinned" || name === "snoozed") {
        apart[name].push(...own);
        return [];
      }
      if (isFiltering()) return own.length > 0 ? [row("project", name), ...own] : [];
      if (layout.collapsedProjects.includes(name)) return [row("project", name)];
      return [row("project", name), ...(own.length > 0 ? own : [row("no-threads", name)])];
    });
    const isEmpty = rows.length === 0 && environment.projects.fresh() && !isFiltering();
    return [row("environment"), ...(isEmpty ? [row("no-projects")] : rows)];
  });
  const { pinned, snoozed } = apart;
  const rows: RowKey[] = [
    ...urgentRows(environments),
    ...(pinned.length > 0 ? (["pinned  ", ...pinned] as const) : []),
    ...projects,
    ...(snoozed.length > 0
      ? ([`snoozed  ${snoozed.length}`, ...(showsSnoozed() || isFiltering() ? snoozed : [])] as const)
      : []),
  ];
  return isFiltering() && threadIdsIn(rows).length === 0 ? [...rows, "no-match  "] : rows;
}

export const threadIdsIn = (rows: RowKey[]): string[] =>
  rows.flatMap((key) => (key.startsWith("thread ") ? key.split(" ").slice(2) : []));

/** The rows as they should be, but with none added or taken away above the one that is pointed at. */
export function holdAbove(shown: RowKey[], wanted: RowKey[], pointed: RowKey | undefined): RowKey[] {
  const place = pointed ? shown.indexOf(pointed) : -1;
  if (!pointed || place < 0) return wanted;
  if (!wanted.includes(pointed)) return shown;
  const above = shown.slice(0, place + 1);
  const held = new Set(above);
  return [...above, ...wanted.slice(wanted.indexOf(pointed) + 1).filter((key) => !held.has(key))];
}

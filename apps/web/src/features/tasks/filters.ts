import type { TaskSummary } from "@trestle/protocol/task";

/** They live in the address, so a filtered board can be bookmarked. */
export type Filters = Partial<Record<"q" | "project" | "priority" | "tag" | "show", string>>;

export const NO_FILTERS: Record<keyof Filters, undefined> = {
  q: undefined,
  project: undefined,
  priority: undefined,
  tag: undefined,
  show: undefined,
};

interface Lookups {
  isBlocked(task: TaskSummary): boolean;
  isHidden(projectId: string | null): boolean;
}

export function matcher(
  { q = "", project, priority, tag, show }: Filters,
  { isBlocked, isHidden }: Lookups,
): (task: TaskSummary) => boolean {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = (task: TaskSummary): boolean => {
    const text = `${task.key} ${task.title} ${task.tags.join(" ")}`.toLowerCase();
    return words.every((word) => text.includes(word));
  };
  return (task) =>
    (project ? task.projectId === project : !isHidden(task.projectId)) &&
    (!priority || task.priority === Number(priority)) &&
    (!tag || task.tags.includes(tag)) &&
    (show !== "blocked" || isBlocked(task)) &&
    (show !== "unblocked" || !isBlocked(task)) &&
    (show !== "top" || task.parentKey === null) &&
    (words.length === 0 || hasWords(task));
}

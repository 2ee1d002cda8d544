import { useLocation, useNavigate, useParams, useSearchParams } from "@solidjs/router";
import { rankBetween } from "@trestle/protocol/rank";
import type { Task, TaskEdit, TaskSummary, TaskUndo } from "@trestle/protocol/task";
import type { TaskStatus } from "@trestle/protocol/task-status";
import type { Thread } from "@trestle/protocol/thread";
import { type Accessor, createContext, createMemo, createSignal, useContext } from "solid-js";
import type { Environment } from "../../client/environment.ts";
import { createLiveList, type LiveList } from "../../client/live-list.ts";
import { attempt } from "../../ui/toasts.tsx";
import { isOpenThread } from "../../workbench/thread-state.tsx";
import { type Filters, matcher } from "./filters.ts";
import { taskPath } from "./paths.ts";

type Place = Pick<TaskSummary, "status" | "rank">;

export interface Board {
  environment: Environment;
  tasks: LiveList<TaskSummary>;
  /** Plain rows, oldest first. To draw one, take it from `tasks`, whose fields are reactive. */
  all: Accessor<TaskSummary[]>;
  filters: Filters;
  setFilters(change: Filters): void;
  /** The keys that pass the filters, from the top down. */
  columns: Accessor<Record<TaskStatus, string[]>>;
  /** Counts a move that the bridge has yet to answer. */
  statusOf(task: TaskSummary): TaskStatus;
  childrenOf(key: string): TaskSummary[];
  /** Only those that are not done. */
  blockersOf(task: TaskSummary): string[];
  threadsOf(key: string): Thread[];
  openThreadOf(key: string): Thread | undefined;
  tags: Accessor<string[]>;
  /** The task whose details show. */
  opened: Accessor<string | undefined>;
  open(key: string | undefined, options?: { replace: boolean }): void;
  edit(key: string, edit: TaskEdit): Promise<boolean>;
  /** A move to Done resolves with what undoes it. */
  move(key: string, status: TaskStatus, before?: string | null): Promise<TaskUndo | undefined>;
  /** Takes in a task that a call returned, ahead of the subscription. */
  include(task: Task): void;
}

export const BoardContext = createContext<Board>();

export function useBoard(): Board {
  const board = useContext(BoardContext);
  if (!board) throw new Error("No board is in scope.");
  return board;
}

function groupBy<Item>(items: Item[], keyOf: (item: Item) => string | null): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== null && !groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export function createBoard(environment: Environment): Board {
  const { api, id, isOwner, projects, threads } = environment;
  const navigate = useNavigate();
  const location = useLocation();
  const params = useParams<{ key?: string }>();
  const [filters, setSearch] = useSearchParams<Record<keyof Filters, string>>();
  const tasks = createLiveList<TaskSummary>(
    (onData) => api.tasks.watch.subscribe(undefined, { onData }),
    [id, "tasks", isOwner ? "owner" : "guest"],
  );
  const all = createMemo(tasks.snapshot);
  const [pending, setPending] = createSignal(new Map<string, Place>());
  const placeOf = (task: TaskSummary): Place => pending().get(task.key) ?? task;

  const blockersOf = (task: TaskSummary): string[] =>
    task.blockedBy.filter((key) => (tasks.find(key)?.status ?? "done") !== "done");
  const children = createMemo(() => groupBy(all(), (task) => task.parentKey));
  const linked = createMemo(() => groupBy(threads.rows(), (thread) => thread.taskKey));
  const threadsOf = (key: string): Thread[] => linked().get(key) ?? [];

  const shown = createMemo(() => {
    const hidden = new Set<string | null>(projects.rows().flatMap((row) => (row.hidden ? row.id : [])));
    return all().filter(
      matcher(filters, {
        isBlocked: (task) => blockersOf(task).length > 0,
        isHidden: (projectId) => isOwner && hidden.has(projectId),
      }),
    );
  });
  const columns = createMemo(() => {
    const moving = pending();
    const places = shown().map((task) =>
      moving.has(task.key) ? { ...task, ...moving.get(task.key) } : task,
    );
    const keys: Record<TaskStatus, string[]> = { todo: [], in_progress: [], in_review: [], done: [] };
    for (const { key, status } of places.sort((a, b) => a.rank - b.rank)) keys[status].push(key);
    return keys;
  });

  const expectedRank = (status: TaskStatus, before: string | null | undefined): number => {
    const column = columns()[status];
    const index = before === null ? column.length : Math.max(0, column.indexOf(before ?? ""));
    const [above, below] = [index - 1, index].map((at) => tasks.find(column[at] ?? ""));
    return rankBetween(above && placeOf(above).rank, below && placeOf(below).rank);
  };

  const include = ({ description: _, ...task }: Task): void => tasks.put({ ...task, id: task.key });

  return {
    environment,
    tasks,
    all,
    filters,
    setFilters: (change) => setSearch(change, { replace: true }),
    columns,
    statusOf: (task) => placeOf(task).status,
    childrenOf: (key) =>
      children()
        .get(key)
        ?.flatMap((child) => tasks.find(child.key) ?? []) ?? [],
    blockersOf,
    threadsOf,
    openThreadOf: (key) => threadsOf(key).find(isOpenThread),
    tags: createMemo(() => [...new Set(all().flatMap((task) => task.tags))].sort()),
    opened: () => params.key?.toUpperCase(),
    open: (key, options) => navigate((key ? taskPath(key) : "/tasks") + location.search, options),
    edit: (key, edit) =>
      attempt(`Could not change ${key}`, async () => include(await api.tasks.edit.mutate({ ...edit, key }))),
    async move(key, status, before) {
      const place = { status, rank: expectedRank(status, before) };
      setPending((moving) => new Map(moving).set(key, place));
      let undo: TaskUndo | undefined;
      await attempt(`Could not move ${key}`, async () => {
        if (status !== "done") return include(await api.tasks.move.mutate({ key, status, before }));
        const finished = await api.tasks.finish.mutate({ key, before });
        include(finished.task);
        undo = finished.undo;
      });
      // A later move of the same task may be under way.
      setPending((moving) => new Map([...moving].filter(([, other]) => other !== place)));
      return undo;
    },
    include,
  };
}

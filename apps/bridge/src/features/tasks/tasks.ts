import { isDeepStrictEqual } from "node:util";
import type { MoveCause, Origin, TaskEvent } from "@trestle/protocol/events";
import { rankBetween } from "@trestle/protocol/rank";
import { Refusal } from "@trestle/protocol/refusal";
import type {
  NewTask,
  Task,
  TaskEdit,
  TaskFilter,
  TaskMove,
  TaskSummary,
  TaskUndo,
} from "@trestle/protocol/task";
import type { TaskStatus } from "@trestle/protocol/task-status";
import { Changes } from "@trestle/system/changes";
import type { Database } from "../../platform/database.ts";
import type { EventStream } from "../../records/events.ts";
import type { Projects } from "../../records/projects/projects.ts";
import type { Threads } from "../../records/threads/threads.ts";
import { keyPrefix } from "./keys.ts";
import type { TaskStore } from "./store.ts";

type Details = Omit<NewTask, "projectId">;

/** The tasks' records. Each change is one transaction, and one batch on the event stream. */
export class Tasks {
  readonly changes = new Changes<string>();

  constructor(
    private readonly database: Database,
    private readonly events: EventStream,
    private readonly projects: Projects,
    private readonly store: TaskStore,
    private readonly threads: Threads,
  ) {
    projects.changes.listen((projectId) => this.notify(store.keysIn(projectId)));
  }

  list({ projectId, status, tag, parentKey, search }: TaskFilter = {}): Task[] {
    if (projectId !== undefined) this.projects.require(projectId);
    const wanted = search?.toLowerCase();
    return this.store
      .list()
      .filter(
        (task) =>
          (!projectId || task.projectId === projectId) &&
          (!status || task.status === status) &&
          (!tag || task.tags.includes(tag)) &&
          (!parentKey || task.parentKey === parentKey) &&
          (!wanted || `${task.key} ${task.title} ${task.description}`.toLowerCase().includes(wanted)),
      );
  }

  summaries(): TaskSummary[] {
    return this.store.summaries();
  }

  find(key: string): Task | undefined {
    return this.store.find(key);
  }

  require(key: string): Task {
    return this.find(key) ?? refuseUnknownTask(key);
  }

  /** The task, then each one above it. */
  lineage(key: string): Task[] {
    return this.store.lineage(key).map((one) => this.require(one));
  }

  create({ projectId, ...details }: NewTask, origin: Origin): Task {
    const { name } = this.projects.require(projectId);
    return this.insert(() => ({ key: this.store.nextKey(keyPrefix(name)), projectId }), details, origin);
  }

  /** Creates the copy of a task in an outside tracker, under the key that it has there. */
  mirror(key: string, projectId: string | undefined, details: Details, origin: Origin): Task {
    return this.insert(
      () => ({ key, projectId: projectId ? this.projects.require(projectId).id : null }),
      details,
      origin,
    );
  }

  private insert(
    identify: () => Pick<Task, "key" | "projectId">,
    { title, status = "todo", ...details }: Details,
    origin: Origin,
  ): Task {
    return this.commit(origin, (events) => {
      const now = Date.now();
      const blank: Task = {
        ...identify(),
        title,
        description: "",
        status,
        priority: 0,
        tags: [],
        parentKey: null,
        blockedBy: [],
        baseBranch: null,
        rank: this.rankFor(status, undefined),
        createdAt: now,
        updatedAt: now,
      };
      const task = withEdit(blank, details);
      events.push({ type: "created", task });
      this.saveWithRelations(task, blank, events);
      return task;
    });
  }

  edit(key: string, edit: TaskEdit, origin: Origin): Task {
    const previous = this.require(key);
    const edited = withEdit(previous, edit);
    if (isDeepStrictEqual(edited, previous)) return previous;
    return this.commit(origin, (events) => {
      const task = { ...edited, updatedAt: Date.now() };
      events.push({ type: "edited", task, previous });
      this.saveWithRelations(task, previous, events);
      return task;
    });
  }

  move({ key, status, before }: TaskMove, origin: Origin): Task {
    const previous = this.require(key);
    if (status === previous.status && (before === undefined || before === key)) return previous;
    return this.commit(origin, (events) => {
      this.place(previous, { status, rank: this.rankFor(status, before) }, "direct", events);
      return this.require(key);
    });
  }

  /** Returns tasks to the places that they had, or just above a task that has taken one since. */
  putBack(moves: TaskUndo["moves"], origin: Origin): void {
    this.commit(origin, (events) => {
      for (const { key, from } of moves) {
        const holder = this.store.keyAt(from.status, from.rank) ?? key;
        const rank = holder === key ? from.rank : this.rankFor(from.status, holder);
        this.place(this.require(key), { ...from, rank }, "direct", events);
      }
    });
  }

  /** Its subtasks and threads stay, on their own. */
  remove(key: string, origin: Origin): Task {
    const { store, threads } = this;
    const removed = this.require(key);
    return this.commit(origin, (events) => {
      for (const previous of store.dependents(key)) {
        const task = withEdit(previous, {
          parentKey: previous.parentKey === key ? null : undefined,
          blockedBy: previous.blockedBy.filter((blocker) => blocker !== key),
        });
        store.save(task);
        events.push({ type: "edited", task, previous });
      }
      for (const { id } of threads.listFor(key)) threads.update(id, { taskKey: null });
      store.remove(key);
      events.push({ type: "deleted", task: removed });
      return removed;
    });
  }

  private place(
    previous: Task,
    { status, rank }: Pick<Task, "status" | "rank">,
    cause: MoveCause,
    events: TaskEvent[],
  ): void {
    const { store } = this;
    const stays = status === previous.status;
    const task = { ...previous, status, rank, updatedAt: stays ? previous.updatedAt : Date.now() };
    store.save(task);
    if (stays) {
      events.push({ type: "edited", task, previous });
      return;
    }
    events.push({ type: "status_changed", task, previousStatus: previous.status, cause });
    const parent = status === "done" && task.parentKey ? store.find(task.parentKey) : undefined;
    if (parent && parent.status !== "done" && !store.hasOpenChildren(parent.key))
      this.place(
        parent,
        { status, rank: this.rankFor(status, undefined) },
        "automatic_parent_completion",
        events,
      );
  }

  private rankFor(status: TaskStatus, before: TaskMove["before"]): number {
    const { store } = this;
    if (before === null) return rankBetween(store.rankAbove(status), undefined);
    const below = before === undefined ? undefined : store.find(before);
    // The neighbour may have been moved or deleted since the client saw it.
    if (below?.status !== status) return rankBetween(undefined, store.firstRank(status));
    const above = store.rankAbove(status, below.rank);
    const rank = rankBetween(above, below.rank);
    if (rank !== above && rank !== below.rank) return rank;
    this.notify(store.spreadRanks(status));
    return this.rankFor(status, before);
  }

  private saveWithRelations(task: Task, previous: Task, events: TaskEvent[]): void {
    const { store } = this;
    const { key, parentKey } = task;
    const added = task.blockedBy.filter((blocker) => !previous.blockedBy.includes(blocker));
    const waiting = added.length > 0 ? store.waitingFor(key) : [];
    for (const blocker of added) {
      this.require(blocker);
      if (blocker === key) throw new Refusal("BAD_REQUEST", `${key} cannot block itself.`);
      if (waiting.includes(blocker))
        throw new Refusal("CONFLICT", `${blocker} waits for ${key} already, so it cannot block it.`);
    }
    if (parentKey !== null && parentKey !== previous.parentKey) {
      const { projectId } = this.require(parentKey);
      if (projectId !== null && projectId !== task.projectId)
        throw new Refusal(
          "BAD_REQUEST",
          `${parentKey} is in another project. A subtask shares its parent's.`,
        );
      if (store.lineage(parentKey).includes(key))
        throw new Refusal("CONFLICT", `${key} cannot be a subtask of itself or of one of its own subtasks.`);
      events.push({ type: "child_assigned", task, parentKey, isFirstChild: !store.hasChildren(parentKey) });
    }
    store.save(task);
  }

  private commit<Result>(origin: Origin, work: (events: TaskEvent[]) => Result): Result {
    return this.database.transaction(() => {
      const events: TaskEvent[] = [];
      const result = work(events);
      if (events.length > 0) this.events.publish({ type: "tasks", origin, events });
      this.notify(events.map((event) => event.task.key));
      return result;
    });
  }

  private notify(keys: string[]): void {
    for (const key of keys) this.changes.notify(key);
  }
}

function withEdit(task: Task, edit: TaskEdit): Task {
  return { ...task, ...Object.fromEntries(Object.entries(edit).filter(([, value]) => value !== undefined)) };
}

export function refuseUnknownTask(key: string): never {
  throw new Refusal("NOT_FOUND", `No task has the key ${key}. "trestle task list" shows them.`);
}

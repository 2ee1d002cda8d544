import type { Session } from "@trestle/protocol/access";
import type { Origin } from "@trestle/protocol/events";
import {
  NewTask,
  type Task,
  TaskEdit,
  TaskFilter,
  TaskKey,
  TaskMove,
  TaskStart,
  type TaskSummary,
  TaskUndo,
} from "@trestle/protocol/task";
import { z } from "zod";
import type { TaskLauncher } from "../../features/tasks/launcher.ts";
import type { Tasks } from "../../features/tasks/tasks.ts";
import { refuseUnknownTask } from "../../features/tasks/tasks.ts";
import type { TaskCompletions } from "../../features/tasks/undo.ts";
import type { Threads } from "../../records/threads/threads.ts";
import { isConfined } from "../access/policy.ts";
import { liveList } from "../trpc/live-list.ts";
import { ByThread, type Context, procedure, router } from "../trpc/trpc.ts";

const ByKey = z.object({ key: TaskKey });
const Via = z.object({ via: z.enum(["ui", "cli"]).default("ui") });

const reader = procedure("session", "filtered");
const watcher = procedure("read", "filtered");
const writer = procedure("write", "environment");
const owner = procedure("owner", "environment");
const threadOwner = procedure("owner", "thread").input(ByThread);

const originOf = ({ session }: Context, via: Origin): Origin => (session.role === "agent" ? "agent" : via);

interface View {
  shows(key: string): boolean;
  list(filter?: TaskFilter): Task[];
  summaries(): TaskSummary[];
  find(key: string): Task | undefined;
}

/** A guest of one thread sees that thread's task, and not even the keys of the tasks around it. */
function viewOf(session: Session, tasks: Tasks, threads: Threads): View {
  if (!isConfined(session)) {
    return {
      shows: () => true,
      list: (filter) => tasks.list(filter),
      summaries: () => tasks.summaries(),
      find: (key) => tasks.find(key),
    };
  }
  const own = threads.find(session.threadId ?? "")?.taskKey;
  const find = (key: string): Task | undefined => {
    const task = key === own ? tasks.find(key) : undefined;
    return task && { ...task, parentKey: null, blockedBy: [] };
  };
  return {
    shows: (key) => key === own,
    list: (filter) => tasks.list(filter).flatMap(({ key }) => find(key) ?? []),
    summaries: () => [find(own ?? "") ?? []].flat().map(summarize),
    find,
  };
}

function summarize({ description: _, ...task }: Task): TaskSummary {
  return { ...task, id: task.key };
}

export function tasksRouter(
  completions: TaskCompletions,
  launcher: TaskLauncher,
  tasks: Tasks,
  threads: Threads,
) {
  const viewFor = ({ session }: Context): View => viewOf(session, tasks, threads);
  return router({
    list: reader.input(TaskFilter.optional()).query(({ ctx, input }) => viewFor(ctx).list(input)),
    get: reader
      .input(ByKey)
      .query(({ ctx, input }) => viewFor(ctx).find(input.key) ?? refuseUnknownTask(input.key)),
    titles: watcher.query(({ ctx }) =>
      viewFor(ctx)
        .summaries()
        .map(({ key, title }) => ({ key, title })),
    ),
    watch: watcher.subscription(({ ctx, signal }) => {
      const view = viewFor(ctx);
      const find = (key: string): TaskSummary | undefined => {
        const task = view.find(key);
        return task && summarize(task);
      };
      return liveList({ changes: tasks.changes, list: view.summaries, find }, view.shows, signal);
    }),
    watchDescription: watcher.input(ByKey).subscription(async function* ({ ctx, input: { key }, signal }) {
      const view = viewFor(ctx);
      if (!view.shows(key)) refuseUnknownTask(key);
      for await (const _ of tasks.changes.follow(signal, key)) yield view.find(key)?.description ?? "";
    }),
    create: writer
      .input(NewTask.extend(Via.shape))
      .mutation(({ ctx, input: { via, ...task } }) => tasks.create(task, originOf(ctx, via))),
    move: writer
      .input(TaskMove.extend(Via.shape))
      .mutation(({ ctx, input: { via, ...move } }) => tasks.move(move, originOf(ctx, via))),
    start: writer.input(TaskStart).mutation(({ input }) => launcher.start(input)),
    edit: owner
      .input(TaskEdit.extend({ ...ByKey.shape, ...Via.shape }))
      .mutation(({ input: { key, via, ...edit } }) => tasks.edit(key, edit, via)),
    remove: owner.input(ByKey.extend(Via.shape)).mutation(({ input }) => tasks.remove(input.key, input.via)),
    brief: owner.input(ByKey).query(({ input }) => launcher.brief(input.key)),
    completion: threadOwner.query(({ input }) => launcher.completion(input.threadId)),
    complete: threadOwner.mutation(({ input: { threadId } }): TaskUndo | null => {
      const completion = launcher.completion(threadId);
      return completion && completions.record(completion.key, () => launcher.complete(threadId));
    }),
    /** A move to `done` that can be undone. */
    finish: owner.input(TaskMove.omit({ status: true })).mutation(({ input }) => {
      const undo = completions.record(input.key, () => tasks.move({ ...input, status: "done" }, "ui"));
      return { task: tasks.require(input.key), undo };
    }),
    undo: owner.input(TaskUndo).mutation(({ input }) => completions.undo(input)),
  });
}

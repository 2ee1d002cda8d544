import { NewTask, type Task, TaskFilter, TaskKey, TaskStart } from "@trestle/protocol/task";
import { TaskStatus } from "@trestle/protocol/task-status";
import type { TaskLauncher } from "../../features/tasks/launcher.ts";
import type { Tasks } from "../../features/tasks/tasks.ts";
import type { Projects } from "../../records/projects/projects.ts";
import type { Threads } from "../../records/threads/threads.ts";
import { type BuiltIn, builtIn, Offset, OwnProject, OwnProvider, pageOf, projectFor } from "./built-in.ts";
import { outlineThread } from "./thread-tools.ts";

function outline({ key, title, status, priority, tags, parentKey, blockedBy, projectId }: Task): object {
  return { key, title, status, priority, tags, parentKey, blockedBy, projectId };
}

export const taskTools = (
  launcher: TaskLauncher,
  projects: Projects,
  tasks: Tasks,
  threads: Threads,
): BuiltIn[] => [
  builtIn({
    name: "project_list",
    access: "read",
    description: "List the projects in Trestle. Every task and thread belongs to one.",
    input: {},
    run: () => ({ projects: projects.list() }),
  }),
  builtIn({
    name: "task_list",
    access: "read",
    description: "List the tasks on Trestle's board, oldest first, without their descriptions.",
    input: { ...TaskFilter.shape, offset: Offset },
    run({ offset, ...filter }) {
      const found = tasks.list(filter);
      return { total: found.length, tasks: pageOf(found, offset).map(outline) };
    },
  }),
  builtIn({
    name: "task_show",
    access: "read",
    description: "Read one task with its description, its subtasks and the threads that have worked on it.",
    input: { key: TaskKey },
    run: ({ key }) => ({
      ...tasks.require(key),
      subtasks: pageOf(tasks.list({ parentKey: key }), 0).map(outline),
      threads: threads.listFor(key).map(outlineThread),
    }),
  }),
  builtIn({
    name: "task_create",
    access: "write",
    description: "Add a task to the board. No agent works on it until it is started.",
    input: { ...NewTask.shape, projectId: OwnProject },
    run(task, call) {
      const parent = task.parentKey ? tasks.require(task.parentKey) : undefined;
      const projectId = projectFor(task.projectId ?? parent?.projectId ?? undefined, call);
      return tasks.create({ ...task, projectId }, "agent");
    },
  }),
  builtIn({
    name: "task_move",
    access: "write",
    description:
      "Change a task's status. Done archives its thread once that thread's turn has ended, and completes a parent whose subtasks are all done.",
    input: { key: TaskKey, status: TaskStatus },
    run: (move) => tasks.move(move, "agent"),
  }),
  builtIn({
    name: "task_start",
    access: "write",
    description:
      "Start an agent on a task, in a new thread with its own worktree, and return at once. A task that has an open thread returns that one. Follow it with thread_wait.",
    input: { ...TaskStart.shape, provider: OwnProvider },
    async run({ provider, ...start }, { caller }) {
      return outlineThread(await launcher.start({ ...start, provider }, caller?.provider));
    },
  }),
];

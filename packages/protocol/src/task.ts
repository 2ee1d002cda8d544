import { z } from "zod";
import { LIMITS } from "./limits.ts";
import { TaskStatus } from "./task-status.ts";
import { ThreadSettings } from "./thread.ts";

export interface Task {
  key: string;
  /** Null for a task that mirrors one in an outside tracker. */
  projectId: string | null;
  title: string;
  description: string;
  status: TaskStatus;
  /** From 0 (none) to 5 (highest). */
  priority: number;
  tags: string[];
  parentKey: string | null;
  blockedBy: string[];
  /** Null for `main`, or the project's current branch where there is no `main`. */
  baseBranch: string | null;
  /** Its place among the tasks of its status, lowest first. */
  rank: number;
  createdAt: number;
  updatedAt: number;
}

/** What the board keeps of every task. `id` is the key, under the name that live lists go by. */
export type TaskSummary = Omit<Task, "description"> & { id: string };

export const TaskKey = z
  .string()
  .trim()
  .toUpperCase()
  .max(LIMITS.titleCharacters)
  .regex(/^[A-Z0-9]+-\d+$/, "A task's key looks like APP-12");

const text = (what: string, most: number): z.ZodString =>
  z
    .string()
    .overwrite((value) => value.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n"))
    .max(most, `${what} holds at most ${most} characters`)
    .refine((value) => !value.includes("\0"), `${what} cannot hold a NUL character`);

const name = (what: string, most: number): z.ZodString =>
  text(what, most).trim().min(1, `${what} cannot be empty`);

const distinct = (values: string[]): string[] => [...new Set(values)];

const PRIORITY_RANGE = "A priority is a whole number from 0 (none) to 5 (highest)";

const TaskTitle = name("A title", LIMITS.taskTitleCharacters);

export const TaskEdit = z
  .object({
    title: TaskTitle,
    description: text("A description", LIMITS.taskDescriptionCharacters).describe("Markdown"),
    priority: z.int(PRIORITY_RANGE).min(0, PRIORITY_RANGE).max(5, PRIORITY_RANGE).describe(PRIORITY_RANGE),
    tags: z
      .array(name("A tag", LIMITS.tagCharacters))
      .overwrite(distinct)
      .max(LIMITS.tagsPerTask, `A task has at most ${LIMITS.tagsPerTask} tags`),
    parentKey: TaskKey.nullable().describe("Makes it a subtask of this task"),
    blockedBy: z
      .array(TaskKey)
      .overwrite(distinct)
      .max(LIMITS.blockersPerTask, `A task has at most ${LIMITS.blockersPerTask} blockers`)
      .describe("Tasks to finish first"),
    baseBranch: name("A branch's name", 255).nullable().describe("Where its branch starts"),
  })
  .partial();
export type TaskEdit = z.infer<typeof TaskEdit>;

export const NewTask = TaskEdit.extend({
  projectId: z.string(),
  title: TaskTitle,
  status: TaskStatus.optional(),
});
export type NewTask = z.infer<typeof NewTask>;

export const TaskMove = z.object({
  key: TaskKey,
  status: TaskStatus,
  /** The task to go above, or null for the bottom. Without it, a task that changes status goes to the top. */
  before: TaskKey.nullish(),
});
export type TaskMove = z.infer<typeof TaskMove>;

/** What takes back the completion of a task: its own move, those of the parents that followed, and their threads. */
export const TaskUndo = z.object({
  moves: z.array(
    z.object({
      key: TaskKey,
      from: z.object({ status: TaskStatus, rank: z.number() }),
      to: z.object({ status: TaskStatus, updatedAt: z.number() }),
    }),
  ),
  threadIds: z.array(z.string()),
});
export type TaskUndo = z.infer<typeof TaskUndo>;

export const TaskFilter = z
  .object({
    projectId: z.string(),
    status: TaskStatus,
    tag: z.string(),
    parentKey: TaskKey.describe("Only this task's subtasks"),
    search: z.string().describe("Text in the key, title or description"),
  })
  .partial();
export type TaskFilter = z.infer<typeof TaskFilter>;

export const TaskStart = ThreadSettings.extend({
  key: TaskKey,
  provider: z.string().optional(),
  worktree: z.boolean().default(true),
});
export type TaskStart = z.infer<typeof TaskStart>;

/** The templates, filled in for one task. */
export interface TaskBrief {
  branch: string;
  name: string;
  prompt: string;
}

/** The move that archiving or destroying a thread offers. */
export interface TaskCompletion {
  key: string;
  title: string;
  status: TaskStatus;
}

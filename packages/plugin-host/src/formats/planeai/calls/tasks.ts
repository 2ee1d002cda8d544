import type { JsonObject } from "@trestle/protocol/json";
import { LIMITS } from "@trestle/protocol/limits";
import { TaskStatus } from "@trestle/protocol/task-status";
import { z } from "zod";
import { operations } from "../../../operations/table.ts";
import type { CreatedTask, TaskRequest } from "../../../operations/tasks.ts";
import { type Call, call } from "./call.ts";
import { eitherCase, filledText, text } from "./params.ts";
import { taskShape } from "./shapes.ts";

const TASK_FIELDS = {
  title: filledText(LIMITS.taskTitleCharacters).trim(),
  description: text(LIMITS.taskDescriptionCharacters),
  priority: z.int().min(0).max(5),
  tags: z
    .array(text(LIMITS.tagCharacters).trim())
    .max(LIMITS.tagsPerTask)
    .transform((tags) => [...new Set(tags)].filter((tag) => tag !== "")),
};

const { description } = TASK_FIELDS;

const COMMON = {
  project_path: filledText(4096),
  title: TASK_FIELDS.title,
  operation_id: filledText(256),
  priority: TASK_FIELDS.priority.default(0),
  tags: TASK_FIELDS.tags.default([]),
};

const TopLevel = eitherCase({
  ...COMMON,
  description: description.default(""),
  parent_key: z.undefined("is for tasks.createChild").optional(),
  start: eitherCase({
    provider: filledText(256).optional(),
    use_worktree: z.boolean().default(true),
    auto_approve: z.boolean().default(true),
    sandboxed: z.boolean().default(false),
  }).optional(),
});

const Child = eitherCase({
  ...COMMON,
  description,
  parent_key: filledText(256),
  start: z.undefined("is for tasks.create").optional(),
});

/** As the tracker has them, or a sync would stop at one task, or rewrite it each time. */
const SyncedTitle = filledText(4096);
const SYNCED = {
  key: text(100).regex(/^[A-Z][A-Z0-9]*-[1-9]\d*$/, "must look like ENG-12"),
  description: description.optional(),
  status: TaskStatus.optional(),
  priority: z.int32().optional(),
  tags: z.array(text(1024)).max(1000).optional(),
};
const NewSynced = eitherCase({
  ...SYNCED,
  title: SyncedTitle,
  project_id: filledText(256).optional(),
}).transform(({ description = "", priority = 0, tags = [], project_id: projectId, ...rest }) => ({
  ...rest,
  description,
  priority,
  tags,
  projectId,
}));
const ChangedSynced = eitherCase({ ...SYNCED, title: SyncedTitle.optional() });

const read = call(operations.readTask, z.object({ key: filledText(256) }), (task) => ({
  task: task ? taskShape(task) : null,
}));

export const taskCalls: Record<string, Call> = {
  "tasks.read": read,
  "task.get": read,
  "tasks.create": call(operations.createTask, TopLevel.transform(requestOf), createdShape),
  "tasks.createChild": call(operations.createTask, Child.transform(requestOf), createdShape),
  "task.create": call(operations.saveSyncedTask, NewSynced, taskShape),
  "task.update": call(operations.changeSyncedTask, ChangedSynced, taskShape),
};

function requestOf(params: z.infer<typeof TopLevel | typeof Child>): TaskRequest {
  const { operation_id, project_path, parent_key, start, ...task } = params;
  return {
    operationId: operation_id,
    projectPath: project_path,
    task: { ...task, parentKey: parent_key },
    start: start && {
      provider: start.provider ?? null,
      worktree: start.use_worktree,
      autoApprove: start.auto_approve,
      sandboxed: start.sandboxed,
    },
  };
}

function createdShape({ task: created, start }: CreatedTask): JsonObject {
  const task = { ...taskShape(created), url: null };
  if (!start) return { task };
  if (start.state === "failed") return { task, session: "failed", session_error: start.error };
  return { task, session: start.state === "started" ? "exists" : "starting" };
}

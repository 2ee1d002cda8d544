import type { JsonObject } from "@trestle/protocol/json";
import { LIMITS } from "@trestle/protocol/limits";
import type { NewTask } from "@trestle/protocol/task";
import { z } from "zod";
import { eitherCase, filledText, text } from "../formats/planeai/calls/params.ts";
import { taskShape } from "../formats/planeai/calls/shapes.ts";
import type { Creation, RequestedStart, Work } from "../model/threads-and-tasks.ts";
import { type Asker, type Operation, OperationError, operation, requireGrant } from "./operation.ts";
import { visibleProjects } from "./threads.ts";

export const TASK_FIELDS = {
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
  }).optional(),
});

const Child = eitherCase({
  ...COMMON,
  description,
  parent_key: filledText(256),
  start: z.undefined("is for tasks.create").optional(),
});

type Request = z.infer<typeof TopLevel> | z.infer<typeof Child>;

const read = operation("tasks.read", z.object({ key: filledText(256) }), ({ key }, { work }) => {
  const task = work.findTask(key);
  return { task: task ? taskShape(task) : null };
});

export const taskOperations: Record<string, Operation> = {
  "tasks.read": read,
  "task.get": read,
  "tasks.create": operation("tasks.create", TopLevel, create),
  "tasks.createChild": operation("tasks.create", Child, create),
};

async function create(request: Request, asker: Asker): Promise<JsonObject> {
  const { id: pluginId, starts, work } = asker;
  const { operation_id: operationId } = request;
  if (request.start) requireGrant(asker, "sessions.start");
  const providers = request.start?.provider === undefined ? [] : await work.providers();

  // Nothing below waits, so a retry that arrives meanwhile finds either no creation or all of it.
  const earlier = work.creations.find(pluginId, operationId);
  if (earlier) return reply(earlier, work);
  const task = newTask(request, asker);
  const start: RequestedStart | null = request.start
    ? {
        provider: request.start.provider ?? null,
        worktree: request.start.use_worktree,
        autoApprove: request.start.auto_approve,
        state: "pending",
        error: null,
      }
    : null;
  if (start?.provider) starts.requireProvider(start.provider, providers);
  const creation = work.createTask(task, { pluginId, operationId, start });
  if (start) starts.begin(creation);
  return reply(creation, work);
}

function newTask(request: Request, { id: pluginId, work }: Asker): NewTask {
  const { project_path: path, parent_key: parentKey, title, description, priority, tags } = request;
  const project = visibleProjects(work).find((candidate) => candidate.path === path);
  if (!project) throw new OperationError("invalid", `There is no project at ${path}, or it is hidden.`);
  if (parentKey !== undefined) {
    const parent = work.findTask(parentKey);
    if (parent?.projectId !== project.id && work.synced.ownerOf(parentKey) !== pluginId)
      throw new OperationError("invalid", `${project.name} has no task ${parentKey}.`);
  }
  return { projectId: project.id, parentKey, title, description, priority, tags };
}

function reply({ task: original, start }: Creation, work: Work): JsonObject {
  const task = { ...taskShape(work.findTask(original.key) ?? original), url: null };
  if (!start) return { task };
  if (start.state === "started" || work.hasThread(original.key)) return { task, session: "exists" };
  return start.state === "failed"
    ? { task, session: "failed", session_error: start.error }
    : { task, session: "starting" };
}

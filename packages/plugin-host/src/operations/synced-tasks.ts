import type { JsonObject } from "@trestle/protocol/json";
import { TaskStatus } from "@trestle/protocol/task";
import { eitherCase, text } from "../formats/planeai/calls/params.ts";
import { taskShape } from "../formats/planeai/calls/shapes.ts";
import { type Asker, type Operation, OperationError, operation } from "./operation.ts";
import { TASK_FIELDS } from "./tasks.ts";

const FIELDS = {
  key: text(100).regex(/^[A-Z][A-Z0-9]*-[1-9]\d*$/, "must look like ENG-12"),
  description: TASK_FIELDS.description.optional(),
  status: TaskStatus.optional(),
  priority: TASK_FIELDS.priority.optional(),
  tags: TASK_FIELDS.tags.optional(),
};

const Create = eitherCase({ ...FIELDS, title: TASK_FIELDS.title });
const Update = eitherCase({ ...FIELDS, title: TASK_FIELDS.title.optional() });

/** Whether there is such a task. Throws if it is not the asker's own. */
function hasOwn(key: string, { id, work }: Asker): boolean {
  const owner = work.synced.ownerOf(key);
  if (owner === undefined || owner === id) return owner !== undefined;
  throw new OperationError("taken", `The key ${key} belongs to a task that this plugin did not sync.`);
}

/** Tasks that mirror those of an outside tracker. They are in no project, and belong to their plugin. */
export const syncOperations: Record<string, Operation> = {
  "task.create": operation("tasks.sync", Create, (request, asker): JsonObject => {
    const { key, title, description = "", status, priority = 0, tags = [] } = request;
    hasOwn(key, asker);
    return taskShape(asker.work.synced.save(asker.id, key, { title, description, status, priority, tags }));
  }),
  "task.update": operation("tasks.sync", Update, ({ key, ...change }, asker): JsonObject => {
    // The format answers an unknown key with the code that otherwise means a missing capability.
    if (!hasOwn(key, asker)) throw new OperationError("notGranted", `There is no synced task ${key}.`);
    return taskShape(asker.work.synced.save(asker.id, key, change));
  }),
};

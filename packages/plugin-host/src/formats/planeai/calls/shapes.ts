import type { JsonObject } from "@trestle/protocol/json";
import { splitProviderKey } from "@trestle/protocol/plugin-agent";
import type { Task } from "@trestle/protocol/task";
import type { Thread } from "@trestle/protocol/thread";

export const timestamp = (at: number): string => new Date(at).toISOString();

export const isPluginProvider = (key: string): boolean => Boolean(splitProviderKey(key));

/** Field by field, so that nothing that is added to a thread reaches plugins by itself. */
export function sessionShape(thread: Thread): JsonObject {
  return {
    id: thread.id,
    project_id: thread.projectId,
    name: thread.title,
    branch: thread.branch ?? "",
    status: thread.status,
    created_at: timestamp(thread.createdAt),
    provider: thread.provider,
    backend: isPluginProvider(thread.provider) ? "plugin" : "local",
    task_key: thread.taskKey,
  };
}

export function taskShape(task: Task): JsonObject {
  return {
    key: task.key,
    title: task.title,
    description: task.description,
    status: task.status,
    priority: task.priority,
    parent_key: task.parentKey,
    blocked_by: task.blockedBy,
    tags: task.tags,
    base_branch: task.baseBranch ?? "main",
    created_at: timestamp(task.createdAt),
    updated_at: timestamp(task.updatedAt),
  };
}

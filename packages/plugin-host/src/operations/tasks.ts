import type { NewTask, Task } from "@trestle/protocol/task";
import type {
  RequestedStart,
  SyncedChange,
  TaskCreation,
  ThreadsAndTasks,
} from "../model/threads-and-tasks.ts";
import { OperationError } from "./errors.ts";
import { type CallingPlugin, operation, requireGrant } from "./operation.ts";
import { visibleProjects } from "./threads.ts";

export interface TaskRequest {
  /** The same id never creates a second task. */
  operationId: string;
  projectPath: string;
  task: Omit<NewTask, "projectId">;
  start?: Pick<RequestedStart, "provider" | "worktree" | "autoApprove" | "sandboxed">;
}

export type CreatedTask = Pick<TaskCreation, "task" | "start">;

type Sync = SyncedChange & { key: string };

export const taskOperations = {
  readTask: operation("tasks.read", ({ key }: { key: string }, { workbench }) => workbench.findTask(key)),
  createTask: operation("tasks.create", create),
  // A synced task mirrors one in an outside tracker. It is in no project, and belongs to its plugin.
  saveSyncedTask: operation("tasks.sync", ({ key, ...change }: Sync, plugin): Task => {
    ownsSynced(key, plugin);
    return plugin.workbench.synced.save(plugin.id, key, change);
  }),
  changeSyncedTask: operation("tasks.sync", ({ key, ...change }: Sync, plugin): Task => {
    // Plugins that sync expect this failure for an unknown key, though it otherwise means a missing capability.
    if (!ownsSynced(key, plugin)) throw new OperationError("notGranted", `There is no synced task ${key}.`);
    return plugin.workbench.synced.save(plugin.id, key, change);
  }),
};

/** Whether there is such a task. Throws if it is another's. */
function ownsSynced(key: string, { id, workbench }: CallingPlugin): boolean {
  const owner = workbench.synced.ownerOf(key);
  if (owner === undefined || owner === id) return owner !== undefined;
  throw new OperationError("taken", `The key ${key} belongs to a task that this plugin did not sync.`);
}

async function create(request: TaskRequest, plugin: CallingPlugin): Promise<CreatedTask> {
  const { id: pluginId, threadStarter, workbench } = plugin;
  const { operationId } = request;
  if (request.start) requireGrant(plugin, "sessions.start");
  const providers = request.start?.provider ? await workbench.providers() : [];

  // Nothing below waits, so a retry that arrives meanwhile finds either no creation or all of it.
  const earlier = workbench.creations.find(pluginId, operationId);
  if (earlier) return asItIsNow(earlier, workbench);
  const task = newTask(request, plugin);
  const start: RequestedStart | null = request.start
    ? { ...request.start, state: "pending", error: null }
    : null;
  if (start?.provider) threadStarter.requireProvider(start.provider, providers);
  const creation = workbench.createTask(task, { pluginId, operationId, start });
  if (start) threadStarter.begin(creation);
  return asItIsNow(creation, workbench);
}

function newTask({ projectPath, task }: TaskRequest, { id, workbench }: CallingPlugin): NewTask {
  const { parentKey } = task;
  const project = visibleProjects(workbench).find(({ path }) => path === projectPath);
  if (!project)
    throw new OperationError("invalid", `There is no project at ${projectPath}, or it is hidden.`);
  if (
    parentKey &&
    workbench.findTask(parentKey)?.projectId !== project.id &&
    workbench.synced.ownerOf(parentKey) !== id
  )
    throw new OperationError("invalid", `${project.name} has no task ${parentKey}.`);
  return { ...task, projectId: project.id };
}

const asItIsNow = ({ task, start }: TaskCreation, workbench: ThreadsAndTasks): CreatedTask => ({
  task: workbench.findTask(task.key) ?? task,
  start: start && workbench.hasThread(task.key) ? { ...start, state: "started" } : start,
});

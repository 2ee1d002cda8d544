import type { ThreadAction, ThreadBadge } from "@trestle/protocol/plugin-requests";
import type { Project } from "@trestle/protocol/project";
import type { TaskStatus } from "@trestle/protocol/task-status";
import type { Thread } from "@trestle/protocol/thread";
import type { Notice } from "@trestle/protocol/transcript";
import type { ThreadsAndTasks } from "../model/threads-and-tasks.ts";
import { OperationError } from "./errors.ts";
import { BACKEND, operation } from "./operation.ts";

export type About<More = unknown> = { threadId: string } & More;

export const visibleProjects = (workbench: ThreadsAndTasks): Project[] =>
  workbench.projects().filter(({ hidden }) => !hidden);

export const isOpen = ({ status }: Thread): boolean => status === "active" || status === "exited";

export function requireThread(workbench: ThreadsAndTasks, id: string): Thread {
  const found = workbench.findThread(id);
  if (!found) throw new OperationError("failed", `There is no thread ${id}.`);
  return found;
}

function requireVisibleThread(workbench: ThreadsAndTasks, id: string): Thread {
  const found = requireThread(workbench, id);
  if (visibleProjects(workbench).some((project) => project.id === found.projectId)) return found;
  throw new OperationError("failed", `The project of thread ${id} is hidden.`);
}

export const threadOperations = {
  listProjects: operation("projects.read", (_, { workbench }) => visibleProjects(workbench)),
  // Without archived threads, which pile up until the answer fits no frame.
  listThreads: operation("sessions.read", (_, { workbench }) => {
    const visible = new Set(visibleProjects(workbench).map(({ id }) => id));
    return workbench.threads().filter((thread) => isOpen(thread) && visible.has(thread.projectId));
  }),
  locateThread: operation("sessions.repository-context", ({ threadId }: About, { workbench }) =>
    requireVisibleThread(workbench, threadId),
  ),
  moveThreadTask: operation("tasks.transition", (input: About<{ status: TaskStatus }>, { workbench }) => {
    const { id, taskKey } = requireVisibleThread(workbench, input.threadId);
    if (taskKey === null) throw new OperationError("failed", `Thread ${id} has no linked task.`);
    return workbench.moveTask(taskKey, input.status);
  }),
  listProviders: operation("sessions.start", async (_, { workbench }) =>
    (await workbench.providers()).filter(({ offered, isDefault }) => offered || isDefault),
  ),
  promptThread: operation(
    "sessions.prompt",
    ({ threadId, text }: About<{ text: string }>, { workbench }) =>
      workbench.prompt(requireThread(workbench, threadId).id, text),
    BACKEND,
  ),
  setThreadActions: operation(
    "sessions.actions",
    (actions: ThreadAction[], plugin) => plugin.describe({ actions }),
    BACKEND,
  ),
  adviseThread: operation(
    "sessions.advisories",
    ({ threadId, level, text }: About<Notice>, { name, workbench }) =>
      workbench.advise(requireThread(workbench, threadId).id, { level, text: `${name}: ${text}` }),
    BACKEND,
  ),
  setThreadBadges: operation(
    "sessions.advisories",
    (badges: ThreadBadge[], plugin) => plugin.describe({ badges }),
    BACKEND,
  ),
  adviseLandingOrder: operation(
    "sessions.advisories",
    (landingOrder: string[], plugin) => plugin.describe({ landingOrder }),
    BACKEND,
  ),
  suggestCompletion: operation(
    "sessions.complete",
    ({ threadId, message }: About<{ message?: string | null }>, { id, name, workbench }) => {
      const text = `${name}: ${message ?? "This thread's work is complete."}`;
      if (isOpen(requireThread(workbench, threadId)))
        workbench.tellOwner(id, { kind: "completion", threadId, text });
    },
    BACKEND,
  ),
};

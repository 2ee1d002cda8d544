import { LIMITS } from "@trestle/protocol/limits";
import type { Project } from "@trestle/protocol/project";
import { TaskStatus } from "@trestle/protocol/task";
import type { Thread } from "@trestle/protocol/thread";
import { z } from "zod";
import { eitherCase, filledText, isDistinct, NoParams, Slug } from "../formats/planeai/calls/params.ts";
import { providerOwner, sessionShape, taskShape } from "../formats/planeai/calls/shapes.ts";
import type { Work } from "../model/threads-and-tasks.ts";
import { backendOnly, type Operation, OperationError, operation } from "./operation.ts";

const ACCEPTED = { accepted: true };

const session_id = filledText(256);

const Actions = z.strictObject({
  actions: z
    .array(
      z.strictObject({
        id: Slug,
        label: filledText(80),
        providers: z.array(filledText(80)).refine(isDistinct, "must not repeat a provider").nullish(),
      }),
    )
    .max(32)
    .refine((actions) => isDistinct(actions.map(({ id }) => id)), "must not repeat an id"),
});

export const visibleProjects = (work: Work): Project[] => work.projects().filter(({ hidden }) => !hidden);

const isOpen = ({ status }: Thread): boolean => status === "active" || status === "exited";

function requireThread(work: Work, id: string): Thread {
  const thread = work.findThread(id);
  if (!thread) throw new OperationError("failed", `There is no session ${id}.`);
  return thread;
}

function requireVisibleThread(work: Work, id: string): Thread {
  const thread = requireThread(work, id);
  if (visibleProjects(work).some((project) => project.id === thread.projectId)) return thread;
  throw new OperationError("failed", `The project of session ${id} is hidden.`);
}

export const threadOperations: Record<string, Operation> = {
  "projects.list": operation("projects.read", NoParams, (_, { work }) => ({
    projects: visibleProjects(work).map(({ id, name, path, hidden }) => ({ id, name, path, hidden })),
  })),

  // Without archived threads, which pile up until the answer fits no frame.
  "sessions.list": operation("sessions.read", NoParams, (_, { work }) => {
    const visible = new Set(visibleProjects(work).map(({ id }) => id));
    const threads = work.threads().filter((thread) => isOpen(thread) && visible.has(thread.projectId));
    return { sessions: threads.map(sessionShape) };
  }),

  "sessions.repositoryContext": operation(
    "sessions.repository-context",
    eitherCase({ session_id }),
    (params, { work }) => {
      const thread = requireVisibleThread(work, params.session_id);
      return {
        session_id: thread.id,
        project_id: thread.projectId,
        working_tree_path: thread.cwd,
        branch: thread.branch ?? "",
        base_branch: thread.baseBranch,
        session_status: thread.status,
        linked_task_key: thread.taskKey,
      };
    },
  ),

  "sessions.transitionLinkedTask": operation(
    "tasks.transition",
    eitherCase({ session_id, status: TaskStatus }),
    (params, { work }) => {
      const { id, taskKey } = requireVisibleThread(work, params.session_id);
      if (taskKey === null) throw new OperationError("failed", `Session ${id} has no linked task.`);
      return { task: taskShape(work.moveTask(taskKey, params.status)) };
    },
  ),

  "sessions.providers": operation("sessions.start", NoParams, async (_, { work }) => {
    const offered = (await work.providers()).filter(({ offered, isDefault }) => offered || isDefault);
    const configured = offered
      .filter(({ key }) => providerOwner(key) === null)
      .map((provider) => ({ ...provider, label: provider.key }))
      .sort((a, b) => (a.key < b.key ? -1 : 1));
    const all = [...configured, ...offered.filter(({ key }) => providerOwner(key) !== null)];
    return {
      default: all.find(({ isDefault }) => isDefault)?.key ?? null,
      providers: all.map(({ key, label, autoApprove }) => ({ key, label, auto_approve: autoApprove })),
    };
  }),

  "sessions.prompt": backendOnly(
    operation(
      "sessions.prompt",
      z.strictObject({ session_id, text: filledText(LIMITS.pluginPromptCharacters) }),
      (params, { work }) => {
        work.prompt(requireThread(work, params.session_id).id, params.text);
        return { delivered: true };
      },
    ),
  ),

  "sessions.actions": backendOnly(
    operation("sessions.actions", Actions, ({ actions }, { setActions }) => {
      setActions(actions.map((action) => ({ ...action, providers: action.providers ?? [] })));
      return ACCEPTED;
    }),
  ),

  "sessions.advisory": backendOnly(
    operation(
      "sessions.advisories",
      z.strictObject({
        session_id,
        message: filledText(1000),
        severity: z.enum(["info", "warning", "error"]),
      }),
      (params, { name, work }) => {
        const { id } = requireThread(work, params.session_id);
        work.advise(id, { level: params.severity, text: `${name}: ${params.message}` });
        return ACCEPTED;
      },
    ),
  ),

  "sessions.complete": backendOnly(
    operation(
      "sessions.complete",
      z.strictObject({ session_id, message: filledText(280).nullish() }),
      (params, { id, name, work }) => {
        const thread = requireThread(work, params.session_id);
        const text = `${name}: ${params.message ?? "This thread's work is complete."}`;
        if (isOpen(thread)) work.tellOwner(id, { kind: "completion", threadId: thread.id, text });
        return ACCEPTED;
      },
    ),
  ),
};

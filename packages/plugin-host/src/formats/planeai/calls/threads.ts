import { LIMITS } from "@trestle/protocol/limits";
import { TaskStatus } from "@trestle/protocol/task-status";
import { z } from "zod";
import { operations } from "../../../operations/table.ts";
import { type Call, call } from "./call.ts";
import { eitherCase, filledText, isDistinct, NoParams, Slug } from "./params.ts";
import { isPluginProvider, sessionShape, taskShape } from "./shapes.ts";

const MOST_THREADS = 1000;
const session_id = filledText(256);

const withThreadId = <Params extends { session_id: string }>(schema: z.ZodType<Params>) =>
  schema.transform((params) => ({ ...params, threadId: params.session_id }));

const Action = z.strictObject({
  id: Slug,
  label: filledText(80),
  providers: z.array(filledText(80)).refine(isDistinct, "must not repeat a provider").nullish(),
});
const Actions = z
  .strictObject({
    actions: z
      .array(Action)
      .max(32)
      .refine((actions) => isDistinct(actions.map(({ id }) => id)), "must not repeat an id"),
  })
  .transform(({ actions }) => actions.map((action) => ({ ...action, providers: action.providers ?? [] })));
const Transition = withThreadId(eitherCase({ session_id, status: TaskStatus }));
const Prompt = withThreadId(z.strictObject({ session_id, text: filledText(LIMITS.pluginPromptCharacters) }));
const Completion = withThreadId(z.strictObject({ session_id, message: filledText(280).nullish() }));
const Severity = z.enum(["info", "warning", "error"]);
const Advisory = z
  .strictObject({ session_id, message: filledText(1000), severity: Severity })
  .transform((params) => ({ threadId: params.session_id, level: params.severity, text: params.message }));
const Badge = z
  .strictObject({ session_id, label: filledText(24), tooltip: filledText(280).nullish(), severity: Severity })
  .transform(({ session_id: threadId, label, tooltip = null, severity: level }) => ({
    threadId,
    label,
    tooltip,
    level,
  }));
const Badges = z
  .strictObject({
    badges: z
      .array(Badge)
      .max(MOST_THREADS)
      .refine((badges) => isDistinct(badges.map(({ threadId }) => threadId)), "must not repeat a session"),
  })
  .transform(({ badges }) => badges);
const LandingOrder = z
  .strictObject({ session_ids: z.array(session_id).max(MOST_THREADS) })
  .transform(({ session_ids }) => session_ids);

export const threadCalls: Record<string, Call> = {
  "projects.list": call(operations.listProjects, NoParams, (projects) => ({
    projects: projects.map(({ id, name, path, hidden }) => ({ id, name, path, hidden })),
  })),
  "sessions.list": call(operations.listThreads, NoParams, (all) => ({ sessions: all.map(sessionShape) })),
  "sessions.repositoryContext": call(
    operations.locateThread,
    withThreadId(eitherCase({ session_id })),
    (thread) => ({
      session_id: thread.id,
      project_id: thread.projectId,
      working_tree_path: thread.cwd,
      branch: thread.branch ?? "",
      base_branch: thread.baseBranch,
      session_status: thread.status,
      linked_task_key: thread.taskKey,
      ...(thread.attemptId && { attempt_id: thread.attemptId }),
    }),
  ),
  "sessions.transitionLinkedTask": call(operations.moveThreadTask, Transition, (task) => ({
    task: taskShape(task),
  })),
  "sessions.providers": call(operations.listProviders, NoParams, (offered) => {
    const configured = offered
      .filter(({ key }) => !isPluginProvider(key))
      .map((provider) => ({ ...provider, label: provider.key }))
      .sort((a, b) => (a.key < b.key ? -1 : 1));
    const all = [...configured, ...offered.filter(({ key }) => isPluginProvider(key))];
    return {
      default: all.find(({ isDefault }) => isDefault)?.key ?? null,
      providers: all.map(({ key, label, autoApprove }) => ({ key, label, auto_approve: autoApprove })),
    };
  }),
  "sessions.prompt": call(operations.promptThread, Prompt, () => ({ delivered: true })),
  "sessions.actions": call(operations.setThreadActions, Actions),
  "sessions.advisory": call(operations.adviseThread, Advisory),
  "sessions.badges": call(operations.setThreadBadges, Badges),
  "sessions.landingOrder": call(operations.adviseLandingOrder, LandingOrder),
  "sessions.complete": call(operations.suggestCompletion, Completion),
};

import type { JsonObject } from "@trestle/protocol/json";
import { DATA_CHANGED } from "@trestle/protocol/planeai";
import { z } from "zod";
import type { BackendContext, Tool } from "../../model/backend.ts";
import type { ThreadsAndTasks } from "../../model/threads-and-tasks.ts";
import { Violation } from "./frames.ts";
import { DEADLINE_MS } from "./limits.ts";
import type { Manifest } from "./manifest.ts";
import type { Requests } from "./requests.ts";

const ToolResult = z.object({ text: z.string(), is_error: z.boolean().nullish() });

/** The tools that a manifest declares. One that does not say that it only reads is taken to write. */
export function declaredTools(
  manifest: Manifest,
  requests: Requests,
  { channels, workbench }: BackendContext,
): Tool[] {
  return manifest.tools.map(({ name, description, inputSchema, annotations, timeoutMs }) => ({
    name: `${manifest.id}_${name}`,
    description,
    inputSchema,
    access: annotations?.readOnlyHint ? "read" : "write",
    unlessFullAccess: annotations?.destructiveHint === false ? "runs" : "asks",
    hints: annotations ?? undefined,
    answersInText: true,
    async call(input, { threadId, signal }) {
      const params = { tool: name, arguments: input, caller: callerShape(workbench, threadId) };
      const answer = await requests
        .make("tool.call", params, { deadlineMs: timeoutMs ?? DEADLINE_MS.tool, signal })
        // One that failed may still have changed something.
        .finally(() => annotations?.readOnlyHint || channels.publish(DATA_CHANGED, "null"));
      const result = ToolResult.safeParse(answer).data;
      if (!result) throw new Violation('The plugin\'s answer has no "text".', JSON.stringify(answer));
      if (result.is_error) throw new Error(result.text);
      return result.text;
    },
  }));
}

/** An outside agent has no thread, and so no project. */
function callerShape(workbench: ThreadsAndTasks, threadId: string | null): JsonObject {
  const thread = workbench.findThread(threadId ?? "");
  const project = (id: string | null | undefined): JsonObject | null => {
    const found = workbench.projects().find((candidate) => candidate.id === id);
    return found ? { id: found.id, name: found.name } : null;
  };
  const task = workbench.findTask(thread?.taskKey ?? "");
  return {
    session_id: thread?.id ?? null,
    project: project(thread?.projectId),
    task: task ? { key: task.key, project: project(task.projectId) } : null,
    auto_approve: thread?.mode === "full-access" && !thread.plan,
  };
}

import type { Origin, Published, TaskEvent } from "@trestle/protocol/events";
import type { JsonObject } from "@trestle/protocol/json";
import { TASKS_CHANGED } from "@trestle/protocol/planeai";
import { messageOf } from "@trestle/protocol/refusal";
import type { BackendContext } from "../../model/backend.ts";
import { timestamp } from "./calls/shapes.ts";
import type { Topic } from "./handshake.ts";
import { DEADLINE_MS, SIDECAR_LIMITS } from "./limits.ts";
import type { Requests } from "./requests.ts";

export interface Delivery {
  topic: Topic;
  method: string;
  params: JsonObject;
}

const ORIGINS: Record<Origin, string> = {
  ui: "ui",
  plugin: "ui",
  cli: "cli",
  agent: "axi",
  thread: "session_hook",
};

/**
 * Sends a sidecar the events of its topics, in order, until the signal aborts. Only one at a time joins its
 * requests, so that a backlog does not starve its UI.
 */
export function deliverEvents(
  topics: Topic[],
  requests: Requests,
  { workbench, log }: BackendContext,
  signal: AbortSignal,
): void {
  const waiting: Delivery[] = [];
  let dropped = 0;
  const drain = async (): Promise<void> => {
    for (let next = waiting[0]; next && !signal.aborted; next = waiting[0]) {
      const { method, params } = next;
      await requests.make(method, params, { deadlineMs: DEADLINE_MS.event }).catch((error: unknown) => {
        if (!signal.aborted) log.add("warn", `${method} failed: ${messageOf(error)}`);
      });
      waiting.shift();
    }
    if (dropped > 0) log.add("warn", `It fell too far behind, and missed ${dropped} events.`);
    dropped = 0;
  };
  const stopListening = workbench.listen((change) => {
    const delivery = deliveryOf(change);
    if (!delivery || !topics.includes(delivery.topic)) return;
    if (waiting.length >= SIDECAR_LIMITS.waitingEvents) dropped++;
    else if (waiting.push(delivery) === 1) void drain();
  });
  signal.addEventListener("abort", stopListening);
}

/** Tells a plugin's frames of each change to tasks, until the signal aborts. */
export function signalTaskChanges({ workbench, channels }: BackendContext, signal: AbortSignal): void {
  const stopListening = workbench.listen(
    ({ type }) => type === "tasks" && channels.publish(TASKS_CHANGED, "null"),
  );
  signal.addEventListener("abort", stopListening);
}

/** Null for a change that the format has no event for. */
export function deliveryOf(change: Published): Delivery | null {
  if (change.type === "turn-ended" || change.type === "files-changed") return null;
  if (change.type === "thread") {
    const { thread, previous } = change;
    if (!previous || previous.status === thread.status) return null;
    const event = {
      type: "status_changed",
      session_id: thread.id,
      project_id: thread.projectId,
      branch: thread.branch ?? "",
      linked_task_key: thread.taskKey,
      previous_status: previous.status,
      status: thread.status,
    };
    return { topic: "session.lifecycle", method: "plugin.sessionLifecycle", params: { event } };
  }
  const events = change.events.flatMap(taskEventShape);
  const task = change.events[0]?.task;
  if (!task || events.length === 0) return null;
  const batch = {
    batch_id: change.id,
    occurred_at: timestamp(change.at),
    origin: ORIGINS[change.origin],
    project: { project_id: task.projectId ?? "", project_prefix: task.key.replace(/-\d+$/, "") },
    events,
  };
  return { topic: "task.lifecycle", method: "plugin.taskLifecycle", params: { batch } };
}

function taskEventShape(event: TaskEvent): JsonObject[] {
  const { type, task } = event;
  if (type === "child_assigned") {
    return [
      {
        type,
        child_key: task.key,
        parent_key: event.parentKey,
        is_first_child_assignment: event.isFirstChild,
      },
    ];
  }
  if (type !== "status_changed") return [];
  return [
    {
      type,
      task_key: task.key,
      parent_key: task.parentKey,
      previous_status: event.previousStatus,
      new_status: task.status,
      cause: event.cause,
    },
  ];
}

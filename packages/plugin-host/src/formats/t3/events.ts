import type { Published } from "@trestle/protocol/events";
import type { TrestleEvents } from "@trestle/protocol/plugin-api/server";
import type { Thread } from "@trestle/protocol/thread";

type Name = Exclude<keyof TrestleEvents, "action">;
export type WorkerEvent = { [One in Name]: { name: One; event: TrestleEvents[One] } }[Name];

/** What `api.trestle.on` hears of a change. As with a sidecar's events, that is keys and statuses and no text. */
export function eventsOf(change: Published): WorkerEvent[] {
  if (change.type === "tasks") {
    return change.events.map((moved) => {
      const { key: task_key, projectId: project_id, parentKey: parent_key, status } = moved.task;
      const previous_status = moved.type === "status_changed" ? moved.previousStatus : null;
      const event = { type: moved.type, task_key, project_id, parent_key, status, previous_status };
      return { name: "task", event };
    });
  }
  const { thread } = change;
  if (change.type !== "thread") return [{ name: change.type, event: identify(thread) }];
  const previous_status = change.previous?.status ?? null;
  if (previous_status === thread.status) return [];
  const type = change.previous ? "status_changed" : "created";
  return [{ name: "thread", event: { type, ...identify(thread), status: thread.status, previous_status } }];
}

const identify = (thread: Thread): TrestleEvents["turn-ended"] => ({
  session_id: thread.id,
  project_id: thread.projectId,
  branch: thread.branch ?? "",
  linked_task_key: thread.taskKey,
});

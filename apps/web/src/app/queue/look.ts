import type { Thread } from "@trestle/protocol/thread";
import type { Environment } from "../../client/environment.ts";
import { notesOf } from "../../features/review/notes.ts";
import { showPanel } from "../../workbench/panel-registry.ts";

/** On the thread's page, shows what has changed since it was queued. */
export function showQueuedChanges(environment: Environment, thread: Thread): void {
  notesOf({ environment, thread }).set({ scope: "queued" });
  showPanel("changes");
}

import type { PluginHost } from "@trestle/plugin-host/host/host";
import type { Thread } from "@trestle/protocol/thread";
import type { EventStream } from "../../records/events.ts";
import type { Threads } from "../../records/threads/threads.ts";

const hasOwnChanges = ({ worktree, changedFiles, status, landed }: Thread): boolean =>
  worktree && changedFiles > 0 && status === "active" && !landed;

/** Starts the plugins that come switched on once there is work for them, so that until then they cost nothing. */
export function meetNeeds(events: EventStream, plugins: PluginHost, threads: Threads): void {
  events.listen((event) => {
    if (event.type !== "thread" || !hasOwnChanges(event.thread)) return;
    const { id, projectId, attemptId } = event.thread;
    // Of several attempts, only one is going to land.
    const isRival = (other: Thread): boolean =>
      other.id !== id && other.projectId === projectId && (!attemptId || other.attemptId !== attemptId);
    plugins.meet("parallel-work", () => threads.list().filter(isRival).some(hasOwnChanges));
  });
}

import type { PluginHost } from "@trestle/plugin-host/host/host";
import type { Thread } from "@trestle/protocol/thread";
import type { EventStream } from "../../records/events.ts";
import type { Projects } from "../../records/projects/projects.ts";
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

/** Tells the host when the projects' folders have changed, and not of any other change to a project. */
export function followProjects(plugins: PluginHost, projects: Projects): void {
  const folders = (): string =>
    JSON.stringify(projects.list().map(({ path, repositories }) => [path, repositories]));
  let known = folders();
  projects.changes.listen(() => {
    if (known !== folders()) plugins.projectsChanged();
    known = folders();
  });
}

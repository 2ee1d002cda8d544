import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { PluginApi, TrestleApi } from "@trestle/plugin-sdk/server";
import type { RadarRpc } from "./rpc.ts";
import { type LiveThread, type Scan, scan } from "./scan.ts";
import { badgesFor, type Told, warningsFor } from "./warnings.ts";

const RECENT_MS = 10_000;
const MOST_MARKED = 1000;

interface Watch {
  latest?: Scan;
  /** The end of the scans that are running or waiting. */
  done: Promise<unknown>;
  /** One that has not begun, and so will see whatever is on disk by now. */
  waiting?: Promise<Scan>;
  /** The end of the warnings that are being given. */
  warned: Promise<unknown>;
}

/** Scans each project, one scan at a time, and tells its threads what has changed. */
export class Radar {
  private readonly watches = new Map<string, Watch>();
  private readonly scratch: string;

  constructor(
    private readonly api: PluginApi<RadarRpc>,
    private readonly trestle: TrestleApi,
  ) {
    this.scratch = join(api.dataDir, "scratch");
  }

  /** Clears what a run that was killed has left. */
  async open(): Promise<void> {
    await rm(this.scratch, { recursive: true, force: true });
    await mkdir(this.scratch);
  }

  async projectsAtWork(): Promise<string[]> {
    const { sessions } = await this.trestle.call("sessions.list");
    return [...new Set(sessions.map(({ project_id }) => project_id))];
  }

  async projectOf(threadId: string): Promise<string> {
    return (await this.trestle.call("sessions.repositoryContext", { session_id: threadId })).project_id;
  }

  /** It warns nobody, so a guest's call may use it. */
  async recent(projectId: string): Promise<Scan> {
    const { latest, waiting } = this.watchOf(projectId);
    return waiting ?? (latest && Date.now() - latest.at < RECENT_MS ? latest : this.rescan(projectId));
  }

  async fresh(projectId: string): Promise<Scan> {
    const watch = this.watchOf(projectId);
    const found = await this.rescan(projectId);
    const warning = watch.warned.then(() => this.warn(projectId, found));
    watch.warned = warning.catch(() => {});
    await warning;
    return found;
  }

  private watchOf(projectId: string): Watch {
    const watch = this.watches.get(projectId) ?? { done: Promise.resolve(), warned: Promise.resolve() };
    this.watches.set(projectId, watch);
    return watch;
  }

  private rescan(projectId: string): Promise<Scan> {
    const watch = this.watchOf(projectId);
    watch.waiting ??= watch.done.then(async () => {
      watch.waiting = undefined;
      const found = await scan(await this.threadsOf(projectId), this.scratch, watch.latest);
      watch.latest = { ...found, at: Date.now() };
      this.api.rpc.publish("scanned", { projectId });
      return watch.latest;
    });
    watch.done = watch.waiting.catch(() => {});
    return watch.waiting;
  }

  private async threadsOf(projectId: string): Promise<LiveThread[]> {
    const { sessions } = await this.trestle.call("sessions.list");
    const own = sessions.filter(({ project_id }) => project_id === projectId);
    return Promise.all(
      own
        .sort((a, b) => a.created_at.localeCompare(b.created_at))
        .map(async ({ id, name: title, branch }) => {
          const place = await this.trestle.call("sessions.repositoryContext", { session_id: id });
          return {
            id,
            title,
            branch,
            folder: place.working_tree_path,
            base: place.base_branch,
            attempt: place.attempt_id,
          };
        }),
    );
  }

  /** What each thread has been told is stored, so that a restart repeats nothing. */
  private async warn(projectId: string, found: Scan): Promise<void> {
    const before = ((await this.api.storage.get(projectId)) ?? {}) as Told;
    const { told, advisories } = warningsFor(found, before);
    for (const advisory of advisories) await this.trestle.call("sessions.advisory", advisory);
    await this.api.storage.set(projectId, told);
    const scans = [...this.watches.values()].flatMap(({ latest }) => latest ?? []);
    const session_ids = scans.flatMap(({ order }) => order.map(({ work }) => work.id));
    await this.trestle.call("sessions.badges", { badges: scans.flatMap(badgesFor).slice(0, MOST_MARKED) });
    await this.trestle.call("sessions.landingOrder", { session_ids: session_ids.slice(0, MOST_MARKED) });
  }
}

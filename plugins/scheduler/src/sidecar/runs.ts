import { ErrorCode, host, RpcError } from "@trestle/plugin-sdk/sidecar";
import { LIMITS, type Run, type Schedule } from "../model.ts";
import type { Store, StoredRun } from "./store.ts";
import { nextRun } from "./timing.ts";

const FINAL_CODES: number[] = [ErrorCode.invalidParams, ErrorCode.notGranted, ErrorCode.unknownMethod];
const PROBLEM_CHARACTERS = 300;

/** A schedule has one unfinished run at most, so a provider that is away does not come back to a pile of them. */
export function addRun(store: Store, schedule: Schedule, at: number): void {
  const { id: scheduleId, name, prompt, projectPath, provider, fullAccess, sandboxed } = schedule;
  if (store.runs.some((run) => run.request && run.scheduleId === scheduleId)) return;
  const id = `${scheduleId}@${at}`;
  const start = { provider, auto_approve: fullAccess, sandboxed };
  const request = { operation_id: id, project_path: projectPath, title: name, description: prompt, start };
  const run: StoredRun = {
    id,
    scheduleId,
    name,
    at,
    state: "starting",
    taskKey: null,
    problem: null,
    request,
  };
  store.runs = [run, ...store.runs].filter((kept, index) => index < LIMITS.runs || kept.request);
}

/** However many times a schedule was missed, it runs once. Says whether any was due. */
export function addDueRuns(store: Store, now: number): boolean {
  const due = store.schedules.filter(({ nextAt }) => nextAt !== null && nextAt <= now);
  for (const schedule of due) {
    addRun(store, schedule, now);
    schedule.nextAt = nextRun(schedule, now);
  }
  // Saved before the host is asked, so that after a crash it is asked again under the same operation id.
  if (due.length > 0) store.save();
  return due.length > 0;
}

/** Asks the host for each unfinished run. Asking again is also how its outcome is learnt. Says whether any moved. */
export async function advanceRuns(store: Store): Promise<boolean> {
  const before = JSON.stringify(store.runs);
  for (const run of store.runs) {
    if (run.request) Object.assign(run, await attempt(run.request));
    if (run.state !== "starting") run.request = undefined;
    run.problem &&= run.problem.slice(0, PROBLEM_CHARACTERS);
  }
  const moved = JSON.stringify(store.runs) !== before;
  if (moved) store.save();
  return moved;
}

async function attempt(request: NonNullable<StoredRun["request"]>): Promise<Partial<Run>> {
  try {
    const {
      task,
      session = "exists",
      session_error: problem = null,
    } = await host.call("tasks.create", request);
    return { taskKey: task.key, state: session === "exists" ? "started" : session, problem };
  } catch (error) {
    if (!(error instanceof RpcError)) throw error;
    return { state: FINAL_CODES.includes(error.code) ? "failed" : "starting", problem: error.message };
  }
}

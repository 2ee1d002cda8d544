// The hooks that Trestle calls by itself, for as long as a backend runs.
import { setTimeout as delay } from "node:timers/promises";
import type { RunCompleted } from "@trestle/protocol/plugin-api/members";
import { Changes } from "@trestle/system/changes";
import type { Registration } from "../../model/registrations.ts";
import { infoOf } from "../../model/thread-info.ts";
import type { Workbench } from "../../model/workbench.ts";
import type { PluginHooks } from "./plugin-hooks.ts";

/** The waits before a turn is told again to a hook that failed. After the last, the next turn is not held up. */
const RETRY_MS = [200, 2000];
/** A timer stands still while the machine sleeps, so the clock is read this often. */
const CLOCK_MS = 30_000;

export function startFollowers(hooks: PluginHooks, workbench: Workbench, signal: AbortSignal): void {
  const report = (error: unknown): unknown => signal.aborted || workbench.reportError(error);
  const news = new Changes();
  const schedules = new Map<Registration, AbortController>();
  const keepSchedules = (): void => {
    const wanted = signal.aborted ? [] : hooks.registrations.of("schedule");
    for (const [schedule, running] of schedules)
      if (!wanted.some((each) => each === schedule) && schedules.delete(schedule)) running.abort();
    for (const schedule of wanted.filter((each) => !schedules.has(each))) {
      const running = new AbortController();
      schedules.set(schedule, running);
      keepSchedule(schedule, hooks, workbench, running.signal).catch(
        (error) => running.signal.aborted || report(error),
      );
    }
  };
  const stops = [
    keepSchedules,
    hooks.registrations.changes.listen(keepSchedules),
    hooks.registrations.changes.listen(() => news.notify()),
    workbench.listen((change) => {
      if (change.type === "turn-ended") setImmediate(() => news.notify());
      if (change.type !== "thread" || !change.thread.attention || change.previous?.attention) return;
      for (const hook of hooks.registrations.of("threads.onAttention"))
        hooks.call(hook, infoOf(change.thread), signal).catch(() => {});
    }),
  ];
  signal.addEventListener("abort", () => stops.map((stop) => stop()));
  keepSchedules();
  followTurns(hooks, workbench, news, signal).catch(report);
}

async function followTurns(
  hooks: PluginHooks,
  { marks }: Workbench,
  news: Changes,
  signal: AbortSignal,
): Promise<void> {
  const { id } = hooks.plugin;
  const observers = (): Registration<"turns.afterRunCompleted">[] =>
    hooks.registrations.of("turns.afterRunCompleted");
  for await (const _ of news.follow(signal)) {
    while (observers().length > 0) {
      const next = marks.nextTurn(id);
      if (!next) break;
      for (const observer of observers()) await tell(hooks, observer, next.turn, signal);
      // One that stopped or died meanwhile hears of it again.
      signal.throwIfAborted();
      marks.heardTurn(id, next.position);
    }
  }
}

async function tell(
  hooks: PluginHooks,
  observer: Registration<"turns.afterRunCompleted">,
  turn: RunCompleted,
  signal: AbortSignal,
): Promise<void> {
  for (const wait of [...RETRY_MS, 0]) {
    if (
      await hooks.call(observer, turn, signal).then(
        () => true,
        () => false,
      )
    )
      return;
    await delay(wait, undefined, { signal });
  }
  hooks.plugin.log.add(
    "error",
    `It failed three times on turn ${turn.turn} of ${turn.threadId}, which is skipped.`,
  );
}

async function keepSchedule(
  schedule: Registration<"schedule">,
  hooks: PluginHooks,
  { marks }: Workbench,
  signal: AbortSignal,
): Promise<void> {
  const { dueAfter } = await import("../../model/timing.ts");
  const [{ id }, { name }] = [hooks.plugin, schedule];
  signal.throwIfAborted();
  // A clock that was set back must not put it off.
  let last = Math.min(marks.lastRun(id, name) ?? Date.now(), Date.now());
  marks.ran(id, name, last);
  while (true) {
    const due = dueAfter(schedule, last);
    while (Date.now() < due) await delay(Math.min(due - Date.now(), CLOCK_MS), undefined, { signal });
    last = Date.now();
    // First, so that a run which crashes the plugin is not its first act after the restart.
    marks.ran(id, name, last);
    await hooks.call(schedule, { name }, signal).catch(() => {});
    signal.throwIfAborted();
  }
}

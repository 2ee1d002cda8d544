import type { ScheduleOptions } from "@trestle/protocol/plugin-api/members";
import { Cron } from "croner";

/** When it is next due. Throws for a schedule that never is. */
export function dueAfter(schedule: ScheduleOptions, last: number): number {
  if ("everyMs" in schedule) return last + schedule.everyMs;
  const next = new Cron(schedule.cron, { timezone: schedule.timeZone }).nextRun(new Date(last));
  if (!next) throw new Error("That day never comes.");
  return next.getTime();
}

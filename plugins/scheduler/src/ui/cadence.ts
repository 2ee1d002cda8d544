import type { Timing } from "../model.ts";

export const REPEATS = {
  hourly: "Every hour",
  daily: "Every day",
  weekdays: "Weekdays",
  weekly: "Every week",
  cron: "Cron expression",
} as const;

export const DAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
export const LOCAL_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** A cron expression as the form shows it. */
export interface Cadence {
  repeat: keyof typeof REPEATS;
  /** `HH:MM` */
  time: string;
  day: string;
  cron: string;
}

export function toCron({ repeat, time, day, cron }: Cadence): string {
  const [hour, minute] = time.split(":").map(Number);
  if (repeat === "cron") return cron;
  if (repeat === "hourly") return "0 * * * *";
  return `${minute} ${hour} * * ${{ daily: "*", weekdays: "1-5", weekly: day }[repeat]}`;
}

export function fromCron(cron: string): Cadence {
  const [, minute = "", hour = "", days] = /^(\d\d?) (\d\d?) \* \* (\*|1-5|[0-6])$/.exec(cron) ?? [];
  if (!days) return { repeat: cron === "0 * * * *" ? "hourly" : "cron", time: "09:00", day: "1", cron };
  const time = `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  if (days === "*" || days === "1-5")
    return { repeat: days === "*" ? "daily" : "weekdays", time, day: "1", cron };
  return { repeat: "weekly", time, day: days, cron };
}

export function inWords({ cron, timeZone }: Timing): string {
  const { repeat, time, day } = fromCron(cron);
  const zone = timeZone === LOCAL_ZONE ? "" : ` (${timeZone})`;
  if (repeat === "hourly") return REPEATS.hourly;
  if (repeat === "cron") return cron + zone;
  return `${repeat === "weekly" ? `${DAYS[Number(day)]}s` : REPEATS[repeat]} at ${time}${zone}`;
}

export const moment = new Intl.DateTimeFormat(undefined, {
  weekday: "short",
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
}).format;

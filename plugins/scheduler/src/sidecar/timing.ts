import { ErrorCode, RpcError } from "@trestle/plugin-sdk/sidecar";
import { Cron } from "croner";
import type { Timing } from "../model.ts";

/** The first time after `now`. Throws, in words for the user, if there is none. */
export function nextRun({ cron, timeZone }: Timing, now: number): number {
  const refuse = (problem: string): never => {
    throw new RpcError(ErrorCode.invalidParams, problem);
  };
  if (!/^\S+( +\S+){4}$/.test(cron))
    refuse("A cron expression has five fields: minute, hour, day of month, month and day of week.");
  let next: Date | null = null;
  try {
    next = new Cron(cron, { timezone: timeZone }).nextRun(new Date(now));
  } catch (error) {
    refuse(`"${cron}" cannot be scheduled: ${String(error).replace(/^(\w+: )+/, "")}`);
  }
  return next?.getTime() ?? refuse(`"${cron}" names a day that never comes.`);
}

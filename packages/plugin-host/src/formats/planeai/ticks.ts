import { isJsonObject } from "@trestle/protocol/json";
import { DATA_CHANGED } from "@trestle/protocol/planeai";
import { messageOf } from "@trestle/protocol/refusal";
import { Changes } from "@trestle/system/changes";
import type { BackendContext } from "../../model/backend.ts";
import { DEADLINE_MS } from "./limits.ts";
import type { Manifest } from "./manifest.ts";
import type { Requests } from "./requests.ts";

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

type Service = NonNullable<Manifest["background_service"]>;

export const tickDeadline = (service: Service): number => service.timeout_ms ?? DEADLINE_MS.background;

/** Calls the background method now, an interval after each answer, and whenever the user changes the settings. */
export async function runTicks(
  service: Service,
  requests: Requests,
  { channels, log, settings }: BackendContext,
  signal: AbortSignal,
): Promise<void> {
  const due = new Changes();
  const stopListening = settings.changes.listen((writer) => writer === "user" && due.notify());
  let timer: NodeJS.Timeout | undefined;
  for await (const _ of due.follow(signal)) {
    clearTimeout(timer);
    try {
      const result = await requests.make(service.method, null, { deadlineMs: tickDeadline(service) });
      if (!isJsonObject(result) || result.changed !== false) channels.publish(DATA_CHANGED, "null");
    } catch (error) {
      if (!signal.aborted) log.add("warn", `${service.method} failed: ${messageOf(error)}`);
    }
    const chosen = settings.document()[service.interval_setting];
    const interval =
      Number.isInteger(chosen) && Number(chosen) > 0 ? Number(chosen) : service.default_interval_ms;
    timer = setTimeout(() => due.notify(), Math.min(interval, LONGEST_TIMER_MS));
  }
  clearTimeout(timer);
  stopListening();
}

import { z } from "zod";
import type { Dialect } from "./dialect.ts";

const Status = z.object({
  update: z.object({
    _meta: z.object({ codex: z.object({ threadStatus: z.object({ type: z.string() }) }) }),
  }),
});

const Limit = z.object({ codexErrorInfo: z.literal("usageLimitExceeded") });
/** In the time of its machine, as "6:33 AM" or "Jan 2nd, 2027 6:33 AM". */
const RESET = /try again at (\w+ \w+, \d{4})? ?(\d+:\d\d [AP]M)/i;

export const codex: Dialect = {
  name: "codex",
  planOption: "collaboration_mode",
  fixesModeForTurn: true,
  commandsOutlastTurns: true,
  signals(_, params) {
    const status = Status.safeParse(params).data?.update._meta.codex.threadStatus.type;
    return status === undefined ? [] : [{ type: status === "active" ? "busy" : "idle" }];
  },
  isLimit: ({ data }) => Limit.safeParse(data).success,
  resetIn(message) {
    const [, day = new Date().toDateString(), time] = RESET.exec(message) ?? [];
    // It leaves out the seconds.
    return time
      ? Date.parse(`${day.replace(/(\d)(st|nd|rd|th)/, "$1")} ${time}`) + 60_000 || undefined
      : undefined;
  },
};

import { z } from "zod";
import type { Dialect } from "./dialect.ts";

const Status = z.object({
  update: z.object({
    _meta: z.object({ codex: z.object({ threadStatus: z.object({ type: z.string() }) }) }),
  }),
});

const Limit = z.object({ codexErrorInfo: z.literal("usageLimitExceeded") });

export const codex: Dialect = {
  name: "codex",
  planOption: "collaboration_mode",
  commandsOutlastTurns: true,
  signals(_, params) {
    const status = Status.safeParse(params).data?.update._meta.codex.threadStatus.type;
    return status === undefined ? [] : [{ type: status === "active" ? "busy" : "idle" }];
  },
  isLimit: ({ data }) => Limit.safeParse(data).success,
};

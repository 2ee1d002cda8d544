import { z } from "zod";

const milliseconds = (byDefault: number): z.ZodDefault<z.ZodInt> =>
  z.int().min(1).max(86_400_000).default(byDefault);

/** How long Trestle waits for the programs that it runs: `deadlines` in `config.json`. */
export const Deadlines = z
  .object({
    agent_stop: milliseconds(2500),
    plugin_start: milliseconds(30_000),
    plugin_call: milliseconds(30_000),
    plugin_tool: milliseconds(300_000),
    plugin_hook: milliseconds(2000),
    plugin_hang: milliseconds(20_000),
    agent_silence: milliseconds(5000),
    agent_unclaimed: milliseconds(600_000),
    check: milliseconds(900_000),
    git_fetch: milliseconds(5000),
    git_watch: milliseconds(20_000),
    ssh_retry: milliseconds(30_000),
  })
  .prefault({});
export type Deadlines = z.infer<typeof Deadlines>;

export const describeDeadline = (ms: number): string =>
  ms >= 120_000 ? `${Math.round(ms / 60_000)} minutes` : `${ms / 1000} seconds`;

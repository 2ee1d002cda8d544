import { z } from "zod";

const milliseconds = (byDefault: number): z.ZodDefault<z.ZodInt> =>
  z.int().min(1).max(86_400_000).default(byDefault);

/** How long Trestle waits for the programs that it runs: `deadlines` in `config.json`. */
export const Deadlines = z
  .object({
    agent_stop: milliseconds(2500),
  })
  .prefault({});
export type Deadlines = z.infer<typeof Deadlines>;

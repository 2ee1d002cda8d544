// Every command reads this file, and the small zod loads far sooner.
import * as z from "zod/mini";

/** `bridge.json` in the home folder: how a local CLI finds the running bridge and acts as its owner. */
export const RunFile = z.object({
  pid: z.int(),
  url: z.url(),
  token: z.string(),
  /** As it was started, for a service that takes its place. */
  flags: z.optional(z.partial(z.object({ host: z.string(), basePath: z.string(), publicUrl: z.string() }))),
});
export type RunFile = z.infer<typeof RunFile>;

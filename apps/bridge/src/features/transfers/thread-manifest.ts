import { BranchName, Mode, ThreadSettings, Title } from "@trestle/protocol/thread";
import type { ItemBody } from "@trestle/protocol/transcript";
import { z } from "zod";
import { ObjectName, Uncommitted } from "../../workspace/transfer/uncommitted.ts";

const Body = z.custom<ItemBody>((body) => z.object({ type: z.string() }).safeParse(body).success);

/** All of a thread that is not in a file of its own in the parcel. */
export const ThreadManifest = z.object({
  title: Title,
  provider: z.string(),
  mode: Mode,
  plan: z.boolean(),
  tuning: ThreadSettings.pick({ model: true, effort: true, options: true }),
  branch: BranchName,
  baseBranch: BranchName.nullable(),
  head: ObjectName,
  fork: ObjectName.nullable(),
  uncommitted: Uncommitted,
  /** Some of the ignored files, which stay behind. */
  ignored: z.array(z.string()),
  news: z.string(),
  items: z.array(z.object({ id: z.int(), at: z.int(), body: Body })),
  turns: z.array(
    z.object({
      number: z.int(),
      firstItem: z.int(),
      messageItem: z.int().nullable(),
      startedAt: z.int(),
      endedAt: z.int().nullable(),
    }),
  ),
});
export type ThreadManifest = z.infer<typeof ThreadManifest>;

export const PARTS = { history: "history.pack", files: "files.pack", lfs: "lfs", attachments: "attachments" };

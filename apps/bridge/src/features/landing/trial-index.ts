import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Checkout, Repository } from "../../workspace/git/trees.ts";

/** Lends a copy of the user's index, so that a step which is refused leaves what they have staged as it was. */
export async function withTrialIndex<Result>(
  { root, gitFolder }: Checkout,
  work: (trial: Required<Repository>) => Promise<Result>,
): Promise<Result> {
  const [theirs, copy] = [join(gitFolder, "index"), join(gitFolder, `trestle-index-${randomUUID()}`)];
  try {
    if (existsSync(theirs)) await cp(theirs, copy, { preserveTimestamps: true });
    return await work({ root, env: { GIT_INDEX_FILE: copy } });
  } finally {
    await rm(copy, { force: true });
  }
}

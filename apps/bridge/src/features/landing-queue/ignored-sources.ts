import { extname } from "node:path";
import type { Look } from "../../records/threads/store.ts";
import { findIgnored } from "../../workspace/checkpoints/unlisted.ts";
import { type RawPath, statAll } from "../../workspace/git/raw-paths.ts";
import { type Checkout, compareTrees } from "../../workspace/git/trees.ts";

/**
 * A check also sees what git ignores, which does not land. These are the ignored files that look like a part of the work:
 * outside build folders, of a kind that the thread has changed, and missing from the user's own checkout.
 */
export async function ignoredSources(
  checkout: Checkout,
  source: string,
  { base, tree }: Look,
): Promise<RawPath[]> {
  const kinds = new Set(
    (await compareTrees(checkout, base, tree, "no-renames")).map(({ path }) => extname(path)),
  );
  const alike = [...(await findIgnored(checkout.folder)).followed].flatMap(([path, stats]) =>
    stats.isFile() && extname(path) !== "" && kinds.has(extname(path)) ? path : [],
  );
  const usersToo = await statAll(source, alike);
  return alike.filter((path) => !usersToo.has(path)).sort();
}

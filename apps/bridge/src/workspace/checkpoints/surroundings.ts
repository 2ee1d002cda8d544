import type { Stats } from "node:fs";
import type { Reading } from "../git/file-index.ts";
import { type GitState, readGitState } from "../git/git-state.ts";
import { listIgnored } from "../git/ignore-rules.ts";
import { type RawPath, statAll } from "../git/raw-paths.ts";
import type { Checkout } from "../git/trees.ts";
import { executable, permissionsOf } from "./items.ts";
import { findIgnored, type IgnoredPaths, listUnusual } from "./unlisted.ts";

interface Surroundings extends IgnoredPaths {
  unusual: Map<RawPath, Stats>;
  state: GitState;
}

/** What took a look at every file. It holds for as long as all that changes is known. */
const listings = new WeakMap<object, { ignored: RawPath[]; unusual: RawPath[]; state: GitState }>();

/** What a snapshot needs besides a reading's tree. */
export async function readSurroundings(
  checkout: Checkout,
  { usualMode, sinceScan }: Reading,
): Promise<Surroundings> {
  const { folder } = checkout;
  const known = sinceScan && listings.get(sinceScan);
  const [listed, state] = await Promise.all([
    known?.ignored ?? listIgnored(folder),
    readGitState(checkout, known?.state),
  ]);
  const ignored = await findIgnored(folder, [...listed, ...(sinceScan?.ignored ?? [])]);
  const unusual =
    known?.unusual ??
    (await listUnusual(folder, usualMode, [...ignored.unkept.values(), ...ignored.followed.values()]));
  if (sinceScan) listings.set(sinceScan, { ignored: listed, unusual, state });
  const found = await statAll(folder, [...unusual, ...(sinceScan?.written.keys() ?? [])]);
  const isUsual = (stats: Stats): boolean =>
    stats.isFile() && [usualMode, executable(usualMode)].includes(permissionsOf(stats));
  return { ...ignored, state, unusual: new Map([...found].filter(([, stats]) => !isUsual(stats))) };
}

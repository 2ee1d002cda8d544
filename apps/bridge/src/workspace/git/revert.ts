import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Checkout, type Edits, STAND_IN } from "./file-index.ts";
import { GitFailure, gitBytes } from "./git.ts";
import {
  blobSizes,
  compareTrees,
  type Entry,
  type RawPath,
  readBlob,
  sameEntry,
  type TreeChange,
  writeBlob,
} from "./trees.ts";

export interface Reversal {
  edits: Edits;
  conflicts: RawPath[];
  /** Files whose content was never kept. */
  tooLarge: RawPath[];
}

/** Works out how to take `changes`, which led to the tree `after`, back out of the later tree `current`. */
export async function planReversal(
  { root }: Checkout,
  changes: TreeChange[],
  after: string,
  current: string,
): Promise<Reversal> {
  const later = new Map(
    (await compareTrees(root, after, current, "no-renames")).map((change) => [change.path, change.after]),
  );
  const standIns = await findStandIns(root, [
    ...changes.flatMap((c) => [c.before, c.after]),
    ...later.values(),
  ]);
  const plan: Reversal = { edits: new Map(), conflicts: [], tooLarge: [] };
  for (const change of changes) {
    const { path, before } = change;
    const now = later.has(path) ? (later.get(path) ?? null) : change.after;
    if (sameEntry(now, before)) continue;
    if ([before, change.after, now].some((entry) => entry && standIns.has(entry.blob)))
      plan.tooLarge.push(path);
    else if (!later.has(path)) plan.edits.set(path, before);
    else {
      const merged = now && change.after && before && (await mergeFile(root, now, change.after, before));
      if (merged) plan.edits.set(path, merged);
      else plan.conflicts.push(path);
    }
  }
  return plan;
}

async function findStandIns(root: string, entries: (Entry | null)[]): Promise<Set<string>> {
  const blobs = [...new Set(entries.flatMap((entry) => entry?.blob ?? []))];
  const sizes = await blobSizes(root, blobs);
  const found = new Set<string>();
  for (const blob of blobs.filter((_, index) => sizes[index] === STAND_IN.bytes))
    if ((await readBlob(root, blob)).toString().startsWith(STAND_IN.start)) found.add(blob);
  return found;
}

/** Null if the two sides clash. */
async function mergeFile(root: string, ours: Entry, base: Entry, theirs: Entry): Promise<Entry | null> {
  const sides = { ours, base, theirs };
  if (Object.values(sides).some(({ mode }) => !mode.startsWith("100"))) return null;
  const mode = ours.mode === base.mode ? theirs.mode : ours.mode;
  const scratch = await mkdtemp(join(tmpdir(), "trestle-merge-"));
  try {
    for (const [name, { blob }] of Object.entries(sides))
      await writeFile(join(scratch, name), await readBlob(root, blob));
    const merged = await gitBytes(scratch, ["merge-file", "--stdout", ...Object.keys(sides)]);
    return { mode, blob: await writeBlob(root, merged) };
  } catch (error) {
    if (error instanceof GitFailure) return null;
    throw error;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

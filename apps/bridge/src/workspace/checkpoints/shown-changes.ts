import { LIMITS } from "@trestle/protocol/limits";
import type { DiffTotals } from "@trestle/protocol/review";
import { git, gitBytes, gitOrNull } from "../git/git.ts";
import { emptyBlob } from "../git/hunks.ts";
import { attributeOf, type RawPath, shownPath } from "../git/raw-paths.ts";
import { findStandIns } from "../git/stand-ins.ts";
import {
  type Checkout,
  compareTrees,
  type Entry,
  readBlob,
  type TreeChange,
  writeBlob,
} from "../git/trees.ts";
import type { Item, Snapshot } from "./items.ts";

export interface ShownChange extends TreeChange {
  /** The sizes of the sides that are too large to have been read. */
  unread?: Partial<Record<Side, number>>;
}

type Side = "before" | "after";

// Each takes a few runs of git. Those beyond it are shown as binary.
const MOST_RECOUNTED = 200;

export function totalsOf(changes: TreeChange[]): DiffTotals {
  const sum = (field: "additions" | "deletions"): number =>
    changes.reduce((total, { lines }) => total + (lines?.[field] ?? 0), 0);
  return { fileCount: changes.length, additions: sum("additions"), deletions: sum("deletions") };
}

/** Compares two trees as a reader expects: with the files that were kept apart, and with text in any encoding as text. */
export async function shownChanges(
  checkout: Checkout,
  snapshots: Record<Side, Snapshot>,
): Promise<ShownChange[]> {
  const { before, after } = snapshots;
  const changes: ShownChange[] = await compareTrees(checkout, before.tree, after.tree, "find-renames");
  const extras = { before: new Map(before.extras?.items), after: new Map(after.extras?.items) };
  const binary = changes.flatMap(({ path, lines }) => (lines ? [] : path));
  const encodings = await attributeOf(checkout.folder, "working-tree-encoding", binary);
  let room = MOST_RECOUNTED;
  for (const change of changes) {
    const kept = { before: extras.before.get(change.oldPath), after: extras.after.get(change.path) };
    const isEncoded = encodings.has(change.path);
    if (!kept.before?.blob && !kept.after?.blob && !isEncoded) continue;
    change.lines = null;
    if (room-- <= 0) continue;
    change.before &&= await readable(checkout, change.oldPath, change.before, kept.before, isEncoded);
    change.after &&= await readable(checkout, change.path, change.after, kept.after, isEncoded);
    change.lines = await countLines(checkout, change);
  }

  const short = changes.filter(({ lines }) => !lines || lines.additions <= 1 || lines.deletions <= 1);
  const standIns = await findStandIns(
    checkout,
    short.flatMap((change) => [change.before?.blob ?? [], change.after?.blob ?? []].flat()),
  );
  for (const change of short) {
    const [was, is] = [change.before, change.after].map((entry) => standIns.get(entry?.blob ?? ""));
    if (!was && !is) continue;
    change.unread = { before: was?.bytes, after: is?.bytes };
    change.lines &&= { additions: 0, deletions: 0 };
  }
  return changes;
}

async function readable(
  checkout: Checkout,
  path: RawPath,
  entry: Entry,
  kept: Partial<Item> | undefined,
  isEncoded: boolean,
): Promise<Entry> {
  const { folder, prefix, root, env } = checkout;
  const mode = kept?.blob ? `100${(kept.mode ?? 0) & 0o100 ? 755 : 644}` : entry.mode;
  let blob = kept?.blob ?? entry.blob;
  if (kept?.filtered && (kept.bytes ?? 0) <= LIMITS.checkpointFileBytes) {
    const bytes = await gitBytes(root, [
      "cat-file",
      "--filters",
      `--path=${prefix}${shownPath(path)}`,
      blob,
    ]).catch(() => null);
    if (bytes) blob = await writeBlob(checkout, bytes);
  }
  if (!isEncoded) return { mode, blob };
  const input = await readBlob(checkout, blob);
  const converted = await gitOrNull(folder, ["hash-object", "-w", "--stdin", `--path=${shownPath(path)}`], {
    env,
    input,
  });
  return { mode, blob: converted ?? blob };
}

async function countLines(checkout: Checkout, { before, after }: TreeChange): Promise<TreeChange["lines"]> {
  const blobs = [before?.blob ?? (await emptyBlob(checkout)), after?.blob ?? (await emptyBlob(checkout))];
  const counted = await git(
    checkout.root,
    ["diff", "--numstat", "--no-ext-diff", "--no-textconv", ...blobs, "--"],
    checkout,
  );
  const [additions, deletions = 0] = counted.split("\t");
  return additions === "-" ? null : { additions: Number(additions), deletions: Number(deletions) };
}

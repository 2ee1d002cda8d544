import { readdirSync, type Stats } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "@trestle/protocol/refusal";
import { causeOf } from "../../platform/full-disk.ts";
import { foldersAbove, named, onDisk, type RawPath, rawPath, statAll } from "../git/raw-paths.ts";
import type { Checkout } from "../git/trees.ts";
import { EditJournal, statAt } from "./edit-journal.ts";
import { type Item, permissionsOf } from "./items.ts";
import { unpack } from "./unpack.ts";

export interface Edits {
  /** What lies at these paths now goes, unless it is moved. */
  removed: RawPath[];
  written: [RawPath, Item][];
  moved: [from: RawPath, to: RawPath][];
  /** With permissions, the folder is made or given them. With null, it goes if it ends up empty. */
  folders: [RawPath, number | null][];
}

export const NO_EDITS: Edits = { removed: [], written: [], moved: [], folders: [] };

/** Something that was not to be touched lies where a file or folder has to go. */
class InTheWay extends Refusal {
  constructor(path: RawPath) {
    super("CONFLICT", `${named([path])} is in the way, or has just changed. Nothing was changed.`);
  }
}

/**
 * Changes a folder's files wholly or not at all. All that needs room is written beside them first, and then swapped
 * in by renames. If `finish` fails, they are swapped back too.
 */
export async function applyEdits(
  checkout: Checkout,
  edits: Edits,
  journals: string,
  finish: () => Promise<void>,
): Promise<void> {
  const { folder } = checkout;
  const seen = await statAll(folder, edits.removed);
  const journal = EditJournal.begin(journals, folder);
  const staging = join(folder, journal.staging);
  try {
    await mkdir(staging, { mode: 0o700 });
    await writeFile(join(staging, ".gitignore"), "*\n");
    await unpack(checkout, edits.written, join(staging, "new"), staging);
    swap(checkout, edits, seen, journal);
    await finish();
  } catch (error) {
    const cause = await causeOf(error, folder);
    journal.rollBack();
    if (error instanceof InTheWay) throw error;
    throw new Refusal("PRECONDITION_FAILED", `Nothing was changed. ${cause}`);
  }
  journal.commit();
}

function swap(
  { folder, prefix }: Checkout,
  edits: Edits,
  seen: Map<RawPath, Stats>,
  journal: EditJournal,
): void {
  const { staging } = journal;
  const isReached = (path: RawPath): boolean =>
    foldersAbove(path).every((above) => statAt(folder, above)?.isDirectory());
  const ensureFolder = (path: RawPath): void => {
    for (const each of [...foldersAbove(path), path]) {
      const found = statAt(folder, each);
      if (!found) journal.take({ do: "mkdir", path: each });
      else if (!found.isDirectory()) throw new InTheWay(each);
    }
  };
  const removeIfEmpty = (path: RawPath): void => {
    const found = isReached(path) ? statAt(folder, path) : undefined;
    if (found?.isDirectory() && readdirSync(onDisk(folder, path)).length === 0)
      journal.take({ do: "rmdir", path, mode: permissionsOf(found) });
  };
  const place = (from: RawPath, to: RawPath): void => {
    ensureFolder(foldersAbove(to).at(-1) ?? ".");
    removeIfEmpty(to);
    if (statAt(folder, to)) throw new InTheWay(to);
    journal.take({ do: "rename", from, to });
  };

  for (const [index, path] of edits.removed.entries()) {
    const found = isReached(path) && statAt(folder, path);
    if (!found) continue;
    if (found.isDirectory() || found.ctimeMs !== seen.get(path)?.ctimeMs) throw new InTheWay(path);
    journal.take({ do: "rename", from: path, to: `${staging}/old-${index}` });
  }
  for (const [index, [from]] of edits.moved.entries())
    journal.take({ do: "rename", from, to: `${staging}/moved-${index}` });
  const deepestFirst = edits.folders.toSorted(([a], [b]) => b.length - a.length);
  for (const [path, mode] of deepestFirst) if (mode === null) removeIfEmpty(path);
  for (const [index, [, to]] of edits.moved.entries()) place(`${staging}/moved-${index}`, to);
  for (const [path] of edits.written) place(`${staging}/new/${rawPath(prefix)}${path}`, path);
  for (const [path, mode] of deepestFirst) {
    if (mode === null) continue;
    ensureFolder(path);
    const found = statAt(folder, path);
    if (found && permissionsOf(found) !== mode)
      journal.take({ do: "chmod", path, mode, was: permissionsOf(found) });
  }
}

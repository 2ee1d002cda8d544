import { readdirSync, type Stats } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "@trestle/protocol/refusal";
import { causeOf } from "../../platform/full-disk.ts";
import { leadOf, type ThreadCheckout } from "../checkouts.ts";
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
  folder: string,
  parts: [ThreadCheckout, Edits][],
  journals: string,
  finish: () => Promise<void>,
): Promise<void> {
  const journal = EditJournal.begin(journals, folder);
  const staging = join(folder, journal.staging);
  try {
    const edits = joinEdits(parts);
    const seen = await statAll(folder, edits.removed);
    await mkdir(staging, { mode: 0o700 });
    await writeFile(join(staging, ".gitignore"), "*\n");
    for (const [checkout, { written }] of parts)
      await unpack(checkout, written, join(staging, "new", checkout.repository), staging);
    // Only a thread's sole checkout can be a part of a larger repository.
    swap({ folder, prefix: parts[0]?.[0].prefix ?? "" }, edits, seen, journal);
    await finish();
  } catch (error) {
    const cause = await causeOf(error, folder);
    journal.rollBack();
    if (error instanceof InTheWay) throw error;
    throw new Refusal("PRECONDITION_FAILED", `Nothing was changed. ${cause}`);
  }
  journal.commit();
}

/** With paths from the thread's folder. */
function joinEdits(parts: [ThreadCheckout, Edits][]): Edits {
  const all: Edits = structuredClone(NO_EDITS);
  for (const [checkout, { removed, written, moved, folders }] of parts) {
    const lead = rawPath(leadOf(checkout));
    for (const path of removed) all.removed.push(lead + path);
    for (const [path, item] of written) all.written.push([lead + path, item]);
    for (const [from, to] of moved) all.moved.push([lead + from, lead + to]);
    for (const [path, mode] of folders) all.folders.push([lead + path, mode]);
  }
  return all;
}

function swap(
  { folder, prefix }: Pick<Checkout, "folder" | "prefix">,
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

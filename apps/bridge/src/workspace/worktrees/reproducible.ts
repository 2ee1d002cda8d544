import { access, constants } from "node:fs/promises";
import { type Item, permissionsOf } from "../checkpoints/items.ts";
import type { FileIndex, Reading } from "../git/file-index.ts";
import { attributeOf, foldersAbove, inBatches, onDisk, type RawPath, statAll } from "../git/raw-paths.ts";
import { isUnchanged } from "../git/scan.ts";
import { blobSizes, type Checkout, listTree } from "../git/trees.ts";

/** The files of a worktree that git can write again byte for byte. `tree` is the saved one, and `base` the base's. */
export async function findReproducible(
  checkout: Checkout,
  { apart }: Reading,
  { tree, base }: { tree: string; base: string },
): Promise<Map<RawPath, Item>> {
  const entries = await listTree(checkout, tree);
  const large = [...apart.keys()];
  const [filtered, inBase, sizes] = await Promise.all([
    attributeOf(checkout.folder, "filter", large),
    listTree(checkout, base),
    blobSizes(
      checkout,
      large.map((path) => entries.get(path)?.blob ?? ""),
    ),
  ]);
  const items = new Map<RawPath, Item>();
  for (const [path, { mode, blob }] of entries)
    if (mode.startsWith("100") && !apart.has(path)) items.set(path, { type: "file", mode: 0, blob });
  for (const [index, [path, { stats, entry, checkedOut }]] of [...apart].entries()) {
    const blob = entries.get(path)?.blob;
    // LFS prunes what no branch has, so only the base's files are sure to stay.
    if (checkedOut && filtered.has(path)) {
      if (inBase.get(path)?.blob === blob) items.set(path, { type: "file", mode: 0, blob, filtered: true });
    } else if ((checkedOut || blob !== entry.blob) && sizes[index] === stats.size) {
      items.set(path, { type: "file", mode: 0, blob });
    }
  }
  return items;
}

/** Those of them that nothing has touched since, now that the folder has moved, and that can be deleted there. */
export async function stillReproducible(
  items: Map<RawPath, Item>,
  folder: string,
  exact: FileIndex,
  { apart }: Reading,
): Promise<[RawPath, Item][]> {
  const [changed, found] = await Promise.all([exact.changedIn(folder), statAll(folder, [...items.keys()])]);
  const parentOf = (path: RawPath): RawPath => foldersAbove(path).at(-1) ?? ".";
  const readOnly = new Set<RawPath>();
  await inBatches([...new Set([...items.keys()].map(parentOf))], (parent) =>
    access(onDisk(folder, parent), constants.W_OK).catch(() => readOnly.add(parent)),
  );
  return [...items].flatMap(([path, item]): [RawPath, Item][] => {
    const [stats, before] = [found.get(path), apart.get(path)?.stats];
    if (!stats?.isFile() || stats.nlink > 1 || readOnly.has(parentOf(path))) return [];
    return (before ? isUnchanged(before, stats) : !changed.has(path))
      ? [[path, { ...item, mode: permissionsOf(stats) }]]
      : [];
  });
}

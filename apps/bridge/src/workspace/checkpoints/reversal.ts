import { mergeFile } from "../git/merge-file.ts";
import { foldersAbove, type RawPath, statAll } from "../git/raw-paths.ts";
import { findStandIns } from "../git/stand-ins.ts";
import { type Checkout, readBlob, writeBlob } from "../git/trees.ts";
import type { Edits } from "./file-edits.ts";
import { type Item, type Items, identityOf } from "./items.ts";

/** A folder before a step, after it, and now. */
export type Moments = Record<"before" | "after" | "now", Items>;

export interface Reversal {
  edits: Edits;
  conflicts: RawPath[];
  /** What stays as it is, since it is ignored or was never saved. */
  spared: RawPath[];
}

const leafOf = (items: Items, path: RawPath): Item | undefined => {
  const item = items.get(path);
  return item?.type === "folder" ? undefined : item;
};

function sameContent(a: Item | undefined, b: Item | undefined): boolean {
  if (!a || !b) return a === b;
  return (
    (a.identity !== undefined && a.identity === b.identity) ||
    (a.type === b.type && a.blob !== undefined && a.blob === b.blob)
  );
}

const same = (a: Item | undefined, b: Item | undefined): boolean => sameContent(a, b) && a?.mode === b?.mode;

/** The files and links that differ, with ignored ones. */
export function changedPaths(before: Items, after: Items): RawPath[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => !same(leafOf(before, path), leafOf(after, path)))
    .sort();
}

/**
 * While an agent works, its user writes a .env and their server writes logs and databases. So of the ignored files, a
 * turn answers only for those that it deleted or moved.
 */
export function changedByTurn(before: Items, after: Items): RawPath[] {
  const changed = changedPaths(before, after);
  const contentOf = (item: Item | undefined): string[] => [item?.blob ?? [], item?.identity ?? []].flat();
  const gone = new Set(changed.flatMap((path) => contentOf(leafOf(before, path))));
  const come = new Set(changed.flatMap((path) => contentOf(leafOf(after, path))));
  return changed.filter((path) => {
    const [was, became] = [leafOf(before, path), leafOf(after, path)];
    if (!became?.ignored || (was && !was.ignored)) return true;
    if (sameContent(was, became)) return false;
    return contentOf(became).some((each) => gone.has(each)) || contentOf(was).some((each) => come.has(each));
  });
}

/** Works out how to take the changes at `paths` back out of the folder as it is now. */
export async function planReversal(
  checkout: Checkout,
  moments: Moments,
  paths: RawPath[],
  folders: "all" | "above-paths",
): Promise<Reversal> {
  const { before, after, now } = moments;
  const moved = await findMoves(checkout, moments, paths);
  const [movedAway, movedBack] = [new Set(moved.map(([from]) => from)), new Set(moved.map(([, to]) => to))];
  const isHidden = (path: RawPath): boolean =>
    foldersAbove(path).some((above) =>
      [before, after, now].some((items) => items.get(above)?.type === "unkept"),
    );
  const goesAlong = (path: RawPath): boolean => foldersAbove(path).some((above) => movedAway.has(above));
  const sides = paths.flatMap((path) => [before.get(path)?.blob ?? [], after.get(path)?.blob ?? []].flat());
  const standIns = await findStandIns(checkout, sides);
  const isUnkept = (item: Item | undefined): boolean =>
    item?.type === "unkept" || standIns.has(item?.blob ?? "");

  const plan: Reversal = {
    edits: { removed: [], written: [], moved, folders: [] },
    conflicts: [],
    spared: [],
  };
  for (const path of paths) {
    const [was, became, is] = [leafOf(before, path), leafOf(after, path), leafOf(now, path)];
    if (same(is, was) || goesAlong(path)) continue;
    if (movedAway.has(path) || movedBack.has(path)) {
      if (is && !movedAway.has(path)) plan.edits.removed.push(path);
      if (was && !movedBack.has(path) && !isUnkept(was)) plan.edits.written.push([path, was]);
      continue;
    }
    const isIgnored = [was, became, is].some((item) => item?.ignored);
    const wanted =
      isHidden(path) || [was, became, is].some(isUnkept) ? "unkept" : await merge(checkout, was, became, is);
    if (wanted === "unkept" || wanted === "clash") {
      plan[wanted === "clash" && !isIgnored ? "conflicts" : "spared"].push(path);
    } else if (!same(wanted, is)) {
      if (is) plan.edits.removed.push(path);
      if (wanted) plan.edits.written.push([path, wanted]);
    }
  }

  const above = new Set(paths.flatMap(foldersAbove));
  for (const path of folders === "all" ? new Set([...before.keys(), ...after.keys()]) : above) {
    const [was, became, is] = [before.get(path), after.get(path), now.get(path)];
    if (
      was?.type === "folder"
        ? became?.type === "folder" && was.mode === became.mode
        : became?.type !== "folder"
    )
      continue;
    if (isHidden(path) || goesAlong(path) || (is?.type === "unkept" && !movedAway.has(path))) continue;
    if (was?.type !== "folder") plan.edits.folders.push([path, null]);
    else if (
      became?.type === "folder" ? is?.type === "folder" && is.mode === became.mode : is?.type !== "folder"
    )
      plan.edits.folders.push([path, was.mode]);
  }
  return plan;
}

/** What was never saved cannot be written again, but if the step only moved it, it can be moved back. */
async function findMoves(
  { folder }: Checkout,
  { before, after, now }: Moments,
  paths: RawPath[],
): Promise<Edits["moved"]> {
  const vanished = paths.filter((path) => {
    const was = before.get(path);
    return was?.identity && was.identity !== now.get(path)?.identity;
  });
  if (vanished.length === 0) return [];
  const places = new Map<string | undefined, RawPath>();
  for (const [path, { identity }] of after)
    if (identity && now.get(path)?.identity === identity) places.set(identity, path);
  // A folder that is no longer ignored under its new name is listed file by file.
  const newFolders = [...after].flatMap(([path, { type }]) =>
    type === "folder" && !before.has(path) ? path : [],
  );
  for (const [path, stats] of await statAll(folder, newFolders)) places.set(identityOf(stats), path);
  const moves = vanished.flatMap((to): Edits["moved"] => {
    const from = places.get(before.get(to)?.identity);
    const isNeeded =
      from !== undefined && [before.get(to), now.get(from)].some((item) => item?.type === "unkept");
    const isFree = now.get(to)?.type !== "unkept" && same(leafOf(after, to), leafOf(now, to));
    return isNeeded && isFree ? [[from, to]] : [];
  });
  // Hard links share an identity, and only one of them can move.
  return [...new Map(moves)];
}

/** What a path should hold once the change from `was` to `became` is taken out of what it `is`. */
async function merge(
  checkout: Checkout,
  was: Item | undefined,
  became: Item | undefined,
  is: Item | undefined,
): Promise<Item | undefined | "clash"> {
  if (!was || !became || !is) return sameContent(is, became) || sameContent(is, was) ? was : "clash";
  const mode = is.mode === became.mode || is.type !== was.type ? was.mode : is.mode;
  if (sameContent(is, became)) return { ...was, mode };
  if (sameContent(was, became) || sameContent(is, was))
    return is.type === was.type ? { ...is, mode } : "clash";
  if ([is, became, was].some(({ type, filtered }) => type !== "file" || filtered)) return "clash";
  const read = ({ blob = "" }: Item): Promise<Buffer> => readBlob(checkout, blob);
  const { content, isClean } = await mergeFile({
    ours: await read(is),
    base: await read(became),
    theirs: await read(was),
  });
  return isClean ? { type: "file", mode, blob: await writeBlob(checkout, content) } : "clash";
}

import type { Stats } from "node:fs";
import type { GitState } from "../git/git-state.ts";
import { foldersAbove, type RawPath } from "../git/raw-paths.ts";
import { type Entry, LINK_MODE, listTree, type Repository, SUBMODULE_MODE } from "../git/trees.ts";

/** What lies at one path. `unkept` is a file or folder that is known to be there, but whose content was not saved. */
export interface Item {
  type: "file" | "link" | "folder" | "unkept";
  /** Its permissions. */
  mode: number;
  blob?: string;
  /** The blob is what a commit holds, and git's filters make the file from it. */
  filtered?: true;
  ignored?: true;
  /** Tells a large file, or an unkept folder, from every other, and stays the same when it is moved. */
  identity?: string;
  bytes?: number;
}

export type Items = Map<RawPath, Item>;

/** What a git tree cannot hold, or must not. */
export interface Extras {
  usualMode: number;
  /** Each is laid over what the tree has at its path. */
  items: [RawPath, Partial<Item>][];
  git: GitState;
}

/** A folder at one moment. Checkpoints of 0.1.0 have only the tree. */
export interface Snapshot {
  tree: string;
  extras: Extras | null;
}

export const permissionsOf = ({ mode }: Stats): number => mode & 0o7777;

/** Whoever may read it may run it. */
export const executable = (mode: number): number => mode | ((mode & 0o444) >> 2);

export const identityOf = (stats: Stats): string =>
  [stats.ino, stats.birthtimeMs, ...(stats.isFile() ? [stats.size, stats.mtimeMs] : [])].join(" ");

function itemOf({ mode, blob }: Entry, usualMode: number): Item {
  if (mode === LINK_MODE) return { type: "link", mode: 0, blob };
  return { type: "file", mode: mode === "100755" ? executable(usualMode) : usualMode, blob };
}

/** A committed file as git would check it out. It keeps the permissions of the one that it replaces, as far as git's mode allows. */
export function restoredItem(entry: Entry, replaced: Stats | null, usualMode: number): Item {
  const kept = replaced?.isFile() ? permissionsOf(replaced) : usualMode;
  const item = itemOf(entry, kept & ~0o111);
  if (item.type === "link") return item;
  return { ...item, filtered: true, mode: (kept & 0o100) === (item.mode & 0o100) ? kept : item.mode };
}

/** Everything in a snapshot, folders included. */
export async function listItems(repository: Repository, { tree, extras }: Snapshot): Promise<Items> {
  const usualMode = extras?.usualMode ?? 0o644;
  const items: Items = new Map();
  for (const [path, entry] of await listTree(repository, tree))
    if (entry.mode !== SUBMODULE_MODE) items.set(path, itemOf(entry, usualMode));
  for (const [path, extra] of extras?.items ?? []) {
    const known = items.get(path);
    if (extra.type) items.set(path, { mode: 0, ...extra, type: extra.type });
    else if (known) items.set(path, { ...known, ...extra });
  }
  const folder: Item = { type: "folder", mode: executable(usualMode) };
  for (const path of [...items.keys()])
    for (const above of foldersAbove(path)) if (!items.has(above)) items.set(above, folder);
  return items;
}

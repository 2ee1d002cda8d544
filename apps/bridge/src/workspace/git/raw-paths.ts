import type { Stats } from "node:fs";
import { lstat } from "node:fs/promises";
import { type GitOptions, gitBytes } from "./git.ts";

/**
 * A file's name need not be UTF-8, so on its way from git back to git it is kept as Latin-1, which carries any
 * bytes.
 */
export type RawPath = string;

const CALLS_AT_ONCE = 200;

export const shownPath = (path: RawPath): string => Buffer.from(path, "latin1").toString();
export const rawPath = (path: string): RawPath => Buffer.from(path).toString("latin1");
export const joinRaw = (records: RawPath[]): Buffer =>
  Buffer.from(records.map((record) => `${record}\0`).join(""), "latin1");
export const splitRaw = (output: Buffer): RawPath[] => output.toString("latin1").split("\0").filter(Boolean);

/** A name that is not UTF-8 is shown with a replacement character, from which its bytes cannot be had back. */
export const isShownAs = (path: RawPath, shown: string, raw = rawPath(shown)): boolean =>
  path === raw || (shown.includes("\uFFFD") && shownPath(path) === shown);

/** The whole path, as Node's file functions take it. */
export const onDisk = (folder: string, path: RawPath): Buffer =>
  Buffer.from(`${rawPath(folder)}/${path}`, "latin1");

/** The folders that hold a path, outermost first. */
export const foldersAbove = (path: RawPath): RawPath[] =>
  [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

export async function listRaw(cwd: string, args: string[], options?: GitOptions): Promise<RawPath[]> {
  return splitRaw(await gitBytes(cwd, args, options));
}

export function statRaw(folder: string, path: RawPath): Promise<Stats | null> {
  return lstat(onDisk(folder, path)).catch(() => null);
}

/** For calls to the file system, of which a large tree needs too many to begin all at once. */
export async function inBatches<Value>(
  values: Value[],
  call: (value: Value) => Promise<unknown>,
): Promise<void> {
  for (let start = 0; start < values.length; start += CALLS_AT_ONCE)
    await Promise.all(values.slice(start, start + CALLS_AT_ONCE).map(call));
}

/** Leaves out the paths at which nothing lies. */
export async function statAll(folder: string, paths: RawPath[]): Promise<Map<RawPath, Stats>> {
  const found = new Map<RawPath, Stats>();
  await inBatches(paths, async (path) => {
    const stats = await statRaw(folder, path);
    if (stats) found.set(path, stats);
  });
  return found;
}

/** The value of one of git's attributes, for those of the paths that have it. */
export async function attributeOf(
  folder: string,
  name: string,
  paths: RawPath[],
): Promise<Map<RawPath, string>> {
  const values = new Map<RawPath, string>();
  if (paths.length === 0) return values;
  const output = await gitBytes(folder, ["check-attr", "-z", "--stdin", name], { input: joinRaw(paths) });
  for (const [, path = "", value = ""] of output.toString("latin1").matchAll(/([^\0]+)\0[^\0]+\0([^\0]*)\0/g))
    if (value !== "unspecified" && value !== "unset") values.set(path, value);
  return values;
}

const NAMED_FILES = 10;

/** For a message. */
export function named(paths: RawPath[]): string {
  const more = paths.length - NAMED_FILES;
  return paths.slice(0, NAMED_FILES).map(shownPath).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

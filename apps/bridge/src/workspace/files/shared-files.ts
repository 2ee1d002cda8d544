import { lstat, realpath } from "node:fs/promises";
import { isAbsolute, relative, resolve } from "node:path";
import { errorCode, isInside } from "@trestle/system/files";
import { listRaw, rawPath } from "../git/raw-paths.ts";
import { type Checkout, compareTrees, type TreeChange } from "../git/trees.ts";
import { ignoredAmong, unignoredFiles } from "./ignored.ts";

// Which of a thread's files are shared with those who may not see ignored ones. A file is shared only while it is in
// the thread's repository and git lists it. One that is gone may have been renamed to an ignored name.

/** What a path leads to now, with symlinks followed. `private` is anything ignored, outside or uncertain. */
export type Sharing = "shared-file" | "folder" | "missing" | "private";

interface Place {
  /** From the checkout's folder. */
  path: string;
  kind: "file" | "folder" | "missing";
}

// Past this, all files are listed, so that git's arguments stay short.
const MOST_NAMED = 200;

/** Takes paths as an agent wrote them in `cwd`. */
export async function sharingOf(
  checkout: Checkout,
  cwd: string,
  paths: string[],
): Promise<Map<string, Sharing>> {
  const [folder, realCwd] = await Promise.all([realpath(checkout.folder), realpath(cwd)]);
  const places = await Promise.all(paths.map((path) => locate(folder, realCwd, path)));
  const files = places.flatMap((place) => (place?.kind === "file" ? place.path : []));
  const others = places.flatMap((place) => (place?.path && place.kind !== "file" ? rawPath(place.path) : []));
  const listed = new Set(
    files.length > 0 ? await unignoredFiles(folder, ...(files.length > MOST_NAMED ? [""] : files)) : [],
  );
  // Git refuses to judge a path in a submodule or beyond a symlink.
  const ignored = others.length > 0 ? await ignoredAmong(folder, others).catch(() => new Set(others)) : null;
  const judge = (place: Place | null | undefined): Sharing => {
    if (!place) return "private";
    if (place.kind === "file") return listed.has(place.path) ? "shared-file" : "private";
    return place.path && ignored?.has(rawPath(place.path)) ? "private" : place.kind;
  };
  return new Map(paths.map((path, index) => [path, judge(places[index])]));
}

async function locate(folder: string, cwd: string, written: string): Promise<Place | null> {
  // An agent may expand these to somewhere else.
  if (/^(~|\w+:)/.test(written)) return null;
  // Not normalised, since ".." after a symlink leads elsewhere than it seems to.
  const whole = isAbsolute(written) ? written : `${cwd}/${written}`;
  try {
    const missing = await lstat(whole).then(
      () => false,
      (error: unknown) => errorCode(error) === "ENOENT",
    );
    const real = missing ? resolve(whole) : await realpath(whole);
    const path = relative(folder, real);
    if (!isInside(folder, real) || path.toLowerCase().split("/").includes(".git")) return null;
    if (missing) return { path, kind: "missing" };
    return { path, kind: (await lstat(real)).isDirectory() ? "folder" : "file" };
  } catch {
    return null;
  }
}

/** Takes changes since the tree `before`. A deletion stays if it shows only what the committed tree `base` holds. */
export async function sharedChanges<Change extends TreeChange>(
  checkout: Checkout,
  changes: Change[],
  { base, before }: { base: string; before: string },
): Promise<Change[]> {
  const { folder } = checkout;
  const [ignored, listed, deleted, sinceBase] = await Promise.all([
    ignoredAmong(folder, [...new Set(changes.flatMap(({ path, oldPath }) => [path, oldPath]))]),
    listRaw(folder, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]),
    listRaw(folder, ["ls-files", "-z", "--deleted"]),
    compareTrees(checkout, base, before, "no-renames"),
  ]);
  const present = new Set(listed);
  for (const path of deleted) present.delete(path);
  const uncommitted = new Set(sinceBase.map(({ path }) => path));
  return changes
    .filter(({ path, oldPath }) => !ignored.has(path) && !ignored.has(oldPath))
    .filter(({ path, after }) => present.has(path) || (after === null && !uncommitted.has(path)));
}

import { realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, normalize, relative } from "node:path";
import { Refusal } from "@trestle/protocol/refusal";
import { isInside } from "@trestle/system/files";

/** A path within a thread's folder, and outside `.git`. */
export interface Place {
  folder: string;
  /** From the folder, with symlinks resolved. */
  path: string;
}

// A guest gets this for an ignored file too, and so cannot learn which ones exist.
export const notFound = (path: string): Refusal =>
  new Refusal("NOT_FOUND", `${path} is not among the files of this thread that you can open.`);

const isInGit = (path: string): boolean => path.toLowerCase().split("/").includes(".git");

function refuseOutside(requested: string): void {
  if (isAbsolute(requested) || requested.split("/").includes(".."))
    throw new Refusal("BAD_REQUEST", `${requested} is not a path within the thread's folder.`);
}

/** What a path leads to, which must exist. */
export async function follow(threadFolder: string, requested: string): Promise<Place> {
  refuseOutside(requested);
  const folder = await realpath(threadFolder);
  const real = await realpath(join(folder, requested)).catch(() => null);
  if (!real || !isInside(folder, real) || isInGit(relative(folder, real))) throw notFound(requested);
  return { folder, path: relative(folder, real) };
}

/** A name to make, move or delete. It need not exist, and if it is a symlink, that is not followed. */
export async function nameAt(threadFolder: string, requested: string): Promise<Place> {
  refuseOutside(requested);
  const folder = await realpath(threadFolder);
  const resolve = async (path: string): Promise<string> =>
    realpath(path).catch(async () => join(await resolve(dirname(path)), basename(path)));
  const name = normalize(requested);
  const whole = join(await resolve(join(folder, dirname(name))), basename(name));
  const path = relative(folder, whole);
  if (path === "" || !isInside(folder, whole) || isInGit(path))
    throw new Refusal(
      "BAD_REQUEST",
      `${requested || "An empty name"} is not a path that can be changed here.`,
    );
  return { folder, path };
}

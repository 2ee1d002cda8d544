import { readdir, realpath, stat } from "node:fs/promises";
import { dirname, isAbsolute, join } from "node:path";
import { LIMITS } from "@trestle/protocol/limits";
import type { FolderListing } from "@trestle/protocol/project";
import { Refusal } from "@trestle/protocol/refusal";
import { errorCode, expandHome } from "@trestle/system/files";

/** The real path of a folder that the user named. */
export async function resolveFolder(path: string): Promise<string> {
  const expanded = expandHome(path);
  if (!isAbsolute(expanded))
    throw new Refusal("BAD_REQUEST", `Give the whole path to "${path}", starting with / or ~.`);
  const folder = await realpath(expanded).catch((error: unknown) => refuseUnreadable(path, error));
  if (!(await stat(folder)).isDirectory())
    throw new Refusal("BAD_REQUEST", `${path} is a file. Choose a folder.`);
  return folder;
}

/** The folders whose names contain `filter`. Those that start with a dot show only when the filter does. */
export async function listFolders(path: string, filter: string): Promise<FolderListing> {
  const folder = await resolveFolder(path);
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) =>
    refuseUnreadable(path, error),
  );
  const wanted = filter.toLowerCase();
  const rank = (name: string): number => Number(!name.toLowerCase().startsWith(wanted));
  const names = entries
    .filter((entry) => entry.isDirectory() || entry.isSymbolicLink())
    .map((entry) => entry.name)
    .filter(
      (name) => name.toLowerCase().includes(wanted) && (!name.startsWith(".") || wanted.startsWith(".")),
    )
    .sort((a, b) => rank(a) - rank(b) || a.localeCompare(b));
  const described = await Promise.all(
    names.slice(0, LIMITS.folderEntries).map((name) => describe(folder, name)),
  );
  return {
    path: folder,
    parent: dirname(folder) === folder ? null : dirname(folder),
    folders: described.flat(),
    omitted: Math.max(0, names.length - LIMITS.folderEntries),
  };
}

async function describe(parent: string, name: string): Promise<FolderListing["folders"]> {
  const path = join(parent, name);
  const [target, gitFolder] = await Promise.all(
    [path, join(path, ".git")].map((file) => stat(file).catch(() => null)),
  );
  return target?.isDirectory() ? [{ name, path, repository: gitFolder !== null }] : [];
}

function refuseUnreadable(path: string, error: unknown): never {
  if (errorCode(error) === "EACCES")
    throw new Refusal("FORBIDDEN", `Trestle is not allowed to read ${path}.`);
  throw new Refusal("NOT_FOUND", `There is no folder at ${path}. Check the spelling.`);
}

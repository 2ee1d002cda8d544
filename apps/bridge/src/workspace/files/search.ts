import { readdir } from "node:fs/promises";
import { join } from "node:path";
import fuzzysort from "fuzzysort";
import { GitFailure, gitList, OFFLINE } from "../git/git.ts";

const RESULTS = 30;
const WALKED_FILES = 20_000;
const LISTING_LIFETIME_MS = 5000;

// One listing serves all the keystrokes of a search.
const listings = new Map<string, Promise<string[]>>();

/** With `repositories`, only the files of those folders within it. */
export async function searchFiles(folder: string, repositories: string[], query: string): Promise<string[]> {
  let listing = listings.get(folder);
  if (!listing) {
    const lists = repositories.map(async (name) =>
      (await listFiles(join(folder, name))).map((file) => `${name}/${file}`),
    );
    listing = lists.length > 0 ? Promise.all(lists).then((all) => all.flat()) : listFiles(folder);
    listings.set(folder, listing);
    setTimeout(() => {
      listings.delete(folder);
      fuzzysort.cleanup();
    }, LISTING_LIFETIME_MS).unref();
  }
  const files = await listing;
  if (query === "") return files.slice(0, RESULTS);
  return fuzzysort.go(query, files, { limit: RESULTS, threshold: 0 }).map((match) => match.target);
}

async function listFiles(folder: string): Promise<string[]> {
  try {
    const files = new Set(
      await gitList(folder, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], OFFLINE),
    );
    for (const deleted of await gitList(folder, ["ls-files", "-z", "--deleted"], OFFLINE))
      files.delete(deleted);
    return [...files];
  } catch (error) {
    if (error instanceof GitFailure) return walk(folder);
    throw error;
  }
}

/** For a folder that is no repository: breadth first, so the cap cuts the deepest files. */
async function walk(root: string): Promise<string[]> {
  const files: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    if (files.length + folders.length >= WALKED_FILES) break;
    for (const entry of await readdir(join(root, folder), { withFileTypes: true }).catch(() => [])) {
      if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
      (entry.isDirectory() ? folders : files).push(join(folder, entry.name));
    }
  }
  return files;
}

import { attributeOf, listRaw, type RawPath } from "./raw-paths.ts";
import { compareTrees, type Entry, type Repository, readBlob } from "./trees.ts";

const USUAL_SIZE = 7;

/** How long git makes the conflict markers in each of these files. */
export async function markerSizes(folder: string, paths: RawPath[]): Promise<(path: RawPath) => number> {
  const sizes = await attributeOf(folder, "conflict-marker-size", paths);
  return (path) => Number(sizes.get(path)) || USUAL_SIZE;
}

/** The files of a tree that have more conflict markers than they have in any of the earlier trees or commits. */
export async function withNewMarkers(
  repository: Repository,
  tree: string,
  earlier: string[],
): Promise<RawPath[]> {
  let marked: RawPath[] | undefined;
  for (const from of earlier) {
    const found = await addedSince(repository, from, tree);
    marked = marked?.filter((path) => found.includes(path)) ?? found;
  }
  return marked ?? [];
}

async function addedSince(repository: Repository, from: string, to: string): Promise<RawPath[]> {
  const { root, env } = repository;
  const search = [
    "diff-tree",
    "-r",
    "-z",
    "--name-only",
    "--text",
    "--no-renames",
    "-G^(<{3,}|>{3,})([[:space:]]|$)",
  ];
  const suspects = new Set(await listRaw(root, [...search, from, to], { env }));
  if (suspects.size === 0) return [];
  const sizeOf = await markerSizes(root, [...suspects]);
  const marked: RawPath[] = [];
  for (const { path, before, after } of await compareTrees(repository, from, to, "find-renames")) {
    if (!suspects.has(path)) continue;
    const marker = new RegExp(`^(<{${sizeOf(path)}}|>{${sizeOf(path)}}) `, "gm");
    const count = async (entry: Entry | null): Promise<number> =>
      entry ? ((await readBlob(repository, entry.blob)).toString("latin1").match(marker)?.length ?? 0) : 0;
    if ((await count(after)) > (await count(before))) marked.push(path);
  }
  return marked;
}

/** One conflict in a file's text, from its first marker to the end of its last. */
export interface Marked {
  start: number;
  end: number;
  line: number;
  ours: string;
  theirs: string;
}

export function findMarked(text: string, size: number): Marked[] {
  const found: Marked[] = [];
  const marker = new RegExp(`^([<|=>])\\1{${size - 1}}(?:\\s|$)`);
  let open: Marked | undefined;
  let side: "ours" | "theirs" | undefined;
  let position = 0;
  for (const [index, line] of (text.match(/[^\n]*\n|[^\n]+/g) ?? []).entries()) {
    const sign = marker.exec(line)?.[1];
    if (sign === "<")
      [open, side] = [{ start: position, end: 0, line: index + 1, ours: "", theirs: "" }, "ours"];
    position += line.length;
    if (!open || sign === "<") continue;
    if (sign === "|" && side === "ours") side = undefined;
    else if (sign === "=" && side !== "theirs") side = "theirs";
    else if (sign === ">" && side === "theirs") {
      found.push({ ...open, end: position });
      open = undefined;
    } else if (side) open[side] += line;
  }
  return found;
}

import { git, gitBytes, gitLines, gitOrNull } from "./git.ts";
import { joinRaw, listRaw, type RawPath } from "./raw-paths.ts";

export const SUBMODULE_MODE = "160000";
export const LINK_MODE = "120000";

/** Where git finds objects. `root` is the top of a worktree: anywhere below it, git would leave out what lies outside. */
export interface Repository {
  root: string;
  env?: NodeJS.ProcessEnv;
}

/** A folder in a worktree. `prefix` leads from `root` to `folder`, and ends in a slash unless it is empty. */
export interface Checkout extends Repository {
  folder: string;
  prefix: string;
  /** The worktree's own, with its index and `HEAD`. */
  gitFolder: string;
  /** Lets git read the objects that Trestle keeps in its home, and has it write new ones outside the repository. */
  env: NodeJS.ProcessEnv;
}

export interface Entry {
  mode: string;
  blob: string;
}

export interface TreeChange {
  path: RawPath;
  /** Differs from `path` for a rename. */
  oldPath: RawPath;
  before: Entry | null;
  after: Entry | null;
  /** Null for a binary file. */
  lines: { additions: number; deletions: number } | null;
}

export const entryOf = (mode = "", blob = ""): Entry | null => (Number(mode) === 0 ? null : { mode, blob });

export async function compareTrees(
  { root, env }: Repository,
  from: string,
  to: string,
  renames: "find-renames" | "no-renames",
): Promise<TreeChange[]> {
  if (from === to) return [];
  const flags = ["-r", "-z", "--raw", "--numstat", `--${renames}`, "-l1000", "--ignore-submodules=none"];
  const fields = (await listRaw(root, ["diff-tree", ...flags, from, to], { env })).values();
  const next = (): string => fields.next().value ?? "";
  const changes: TreeChange[] = [];
  let counted = 0;
  // Every file's raw record comes first, and then every file's counts, in the same order.
  for (const field of fields) {
    if (field.startsWith(":")) {
      const [oldMode, newMode, oldBlob, newBlob, status] = field.slice(1).split(" ");
      const oldPath = next();
      const path = status?.startsWith("R") ? next() : oldPath;
      const sides = { before: entryOf(oldMode, oldBlob), after: entryOf(newMode, newBlob) };
      changes.push({ path, oldPath, ...sides, lines: null });
      continue;
    }
    const change = changes[counted++];
    const [additions, deletions] = field.split("\t");
    if (change && additions !== "-")
      change.lines = { additions: Number(additions), deletions: Number(deletions) };
    if (change?.path !== change?.oldPath) [next(), next()];
  }
  return changes;
}

/** The tree of one folder in a commit or tree, which is empty if there is no such folder or commit. */
export async function subtree({ root, env }: Repository, revision: string, prefix: string): Promise<string> {
  const found = await gitOrNull(root, ["rev-parse", "--quiet", "--verify", `${revision}:${prefix}`], { env });
  return found ?? git(root, ["mktree"], { env });
}

/** Every file in a tree, and every submodule. */
export async function listTree({ root, env }: Repository, tree: string): Promise<Map<RawPath, Entry>> {
  const records = await listRaw(root, ["ls-tree", "-r", "-z", "--full-tree", tree], { env });
  return new Map(
    records.map((record) => {
      const tab = record.indexOf("\t");
      const [mode = "", , blob = ""] = record.slice(0, tab).split(" ");
      return [record.slice(tab + 1), { mode, blob }];
    }),
  );
}

export interface IndexEntry extends Entry {
  path: RawPath;
  /** Not 0 for one side of a conflict. */
  stage: number;
  /** "H" for a file that git watches, "S" for one that a sparse checkout leaves out. */
  tag: string;
}

const LIST_INDEX = ["ls-files", "-z", "-v", "--stage"];

function toIndexEntry(record: RawPath): IndexEntry {
  const tab = record.indexOf("\t");
  const [tag = "", mode = "", blob = "", stage] = record.slice(0, tab).split(" ");
  return { tag, mode, blob, stage: Number(stage), path: record.slice(tab + 1) };
}

export async function listIndex(cwd: string, env?: NodeJS.ProcessEnv): Promise<IndexEntry[]> {
  return (await listRaw(cwd, LIST_INDEX, { env })).map(toIndexEntry);
}

/** The index, and the files that are neither in it nor ignored. An untracked repository is listed as a folder. */
export async function listFiles(cwd: string): Promise<{ staged: IndexEntry[]; untracked: RawPath[] }> {
  const records = await listRaw(cwd, [...LIST_INDEX, "--others", "--exclude-standard"]);
  return {
    staged: records.filter((record) => !record.startsWith("? ")).map(toIndexEntry),
    untracked: records.flatMap((record) => (record.startsWith("? ") ? record.slice(2) : [])),
  };
}

/** Changes an index and no file. A null entry removes the path. Paths are from `root`. */
export async function setEntries(
  { root, env }: Repository,
  entries: [RawPath, (Entry & { stage?: number }) | null][],
): Promise<void> {
  if (entries.length === 0) return;
  const removed = entries.flatMap(([path, entry]) => (entry ? [] : path));
  // A removal needs an object name too, and any of the right length will do.
  const anyObject = removed.length > 0 && (await git(root, ["hash-object", "--stdin"], { env }));
  const records = [
    ...removed.map((path) => `0 ${anyObject}\t${path}`),
    ...entries.flatMap(([path, entry]) =>
      entry ? `${entry.mode} ${entry.blob} ${entry.stage ?? 0}\t${path}` : [],
    ),
  ];
  await git(root, ["update-index", "-z", "--index-info"], { env, input: joinRaw(records) });
}

export function readBlob({ root, env }: Repository, blob: string): Promise<Buffer> {
  return gitBytes(root, ["cat-file", "blob", blob], { env });
}

export function writeBlob({ root, env }: Repository, input: Buffer): Promise<string> {
  return git(root, ["hash-object", "-w", "--stdin"], { input, env });
}

/** The size is NaN for an object that git does not have. */
export async function blobSizes({ root, env }: Repository, blobs: string[]): Promise<number[]> {
  if (blobs.length === 0) return [];
  const input = `${blobs.join("\n")}\n`;
  return (await gitLines(root, ["cat-file", "--batch-check=%(objectsize)"], { input, env })).map(Number);
}

import { git, gitBytes, gitOrNull } from "./git.ts";

export const SUBMODULE_MODE = "160000";

export interface Entry {
  mode: string;
  blob: string;
}

/**
 * A file's name need not be UTF-8, so on its way from git back to git it is kept as Latin-1, which carries any
 * bytes.
 */
export type RawPath = string;

export const shownPath = (path: RawPath): string => Buffer.from(path, "latin1").toString();
export const rawPath = (path: string): RawPath => Buffer.from(path).toString("latin1");
export const joinRaw = (records: RawPath[]): Buffer =>
  Buffer.from(records.map((record) => `${record}\0`).join(""), "latin1");

export async function listRaw(cwd: string, args: string[], env?: NodeJS.ProcessEnv): Promise<RawPath[]> {
  return (await gitBytes(cwd, args, { env })).toString("latin1").split("\0").filter(Boolean);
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

export const sameEntry = (a: Entry | null, b: Entry | null): boolean =>
  a?.blob === b?.blob && a?.mode === b?.mode;

const entryOf = (mode = "", blob = ""): Entry | null => (Number(mode) === 0 ? null : { mode, blob });

/** `root` is the top of a worktree: anywhere below it, git would leave out what lies outside. */
export async function compareTrees(
  root: string,
  from: string,
  to: string,
  renames: "find-renames" | "no-renames",
): Promise<TreeChange[]> {
  if (from === to) return [];
  const flags = ["-r", "-z", "--raw", "--numstat", `--${renames}`, "-l1000", "--ignore-submodules=none"];
  const fields = (await listRaw(root, ["diff-tree", ...flags, from, to])).values();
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

function emptyTree(root: string): Promise<string> {
  return git(root, ["mktree"]);
}

/** The tree of one folder in a commit or tree, which is empty if there is no such folder or commit. */
export async function subtree(root: string, revision: string, prefix: string): Promise<string> {
  return (
    (await gitOrNull(root, ["rev-parse", "--quiet", "--verify", `${revision}:${prefix}`])) ?? emptyTree(root)
  );
}

export function readBlob(root: string, blob: string): Promise<Buffer> {
  return gitBytes(root, ["cat-file", "blob", blob]);
}

export function writeBlob(root: string, input: Buffer): Promise<string> {
  return git(root, ["hash-object", "-w", "--stdin"], { input });
}

export async function blobSizes(root: string, blobs: string[]): Promise<number[]> {
  if (blobs.length === 0) return [];
  const input = Buffer.from(`${blobs.join("\n")}\n`);
  return (await git(root, ["cat-file", "--batch-check=%(objectsize)"], { input })).split("\n").map(Number);
}

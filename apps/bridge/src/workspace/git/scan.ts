import { lstatSync, type Stats } from "node:fs";
import { LIMITS } from "@trestle/protocol/limits";
import { GitFailure, type GitOptions, git } from "./git.ts";
import { attributeOf, joinRaw, listRaw, onDisk, type RawPath, rawPath, statAll } from "./raw-paths.ts";
import { writeStandIn } from "./stand-ins.ts";
import { type Entry, type IndexEntry, listFiles, SUBMODULE_MODE, setEntries } from "./trees.ts";

/** A file whose bytes are not in the tree. */
export interface FileApart {
  stats: Stats;
  entry: Entry;
  /** The entry is the user's own, from which git checks this file out. Otherwise it is a stand-in. */
  checkedOut: boolean;
}

export interface ScanRequest {
  folder: string;
  form: "exact" | "converted";
  /** The top of the private index's worktree, and the way from there to the folder. */
  top: string;
  prefix: string;
  /** Lead git to the private index. */
  options: Pick<GitOptions, "env" | "config">;
  /** What the last scan set apart. */
  earlier: Map<RawPath, FileApart>;
  /** It runs as a job, where waiting for the disk holds up nothing. */
  mayBlock: boolean;
}

export interface Scan {
  tree: string;
  apart: Map<RawPath, FileApart>;
  usualMode: number | undefined;
  /** Git looks at every file of it, and it has no submodule and no conflict. */
  isPlain: boolean;
}

const SAMPLED_FILES = 25;

export const isUnchanged = (a: Stats, b: Stats): boolean =>
  a.ino === b.ino && a.size === b.size && a.mtimeMs === b.mtimeMs && a.ctimeMs === b.ctimeMs;

/** Brings a private index up to date by looking at every file. If git fails, the answer is its reason. */
export function scanFolder(request: ScanRequest): Promise<Scan | { stderr: string }> {
  return refresh(request).catch((error: unknown) => {
    if (error instanceof GitFailure) return { stderr: error.stderr };
    throw error;
  });
}

async function refresh(request: ScanRequest): Promise<Scan> {
  const { folder, form, top, prefix, options } = request;
  const compare = ["diff-files", "-z", "--relative", "--name-status", "--ignore-submodules=dirty"];
  const [{ staged, untracked }, known, changed] = await Promise.all([
    listFiles(folder),
    listRaw(folder, ["ls-files", "-z"], options),
    listRaw(folder, compare, options).then(statusByPath),
  ]);
  const tracked = new Map(
    staged
      .filter(({ mode }) => form === "converted" || mode !== SUBMODULE_MODE)
      .map((entry) => [entry.path, entry]),
  );
  const wanted = new Set([...tracked.keys(), ...untracked.filter((path) => !path.endsWith("/"))]);
  const edits = new Map<RawPath, Entry | null>(
    known.filter((path) => !wanted.has(path)).map((path) => [path, null]),
  );
  const stale = new Set(wanted);
  for (const path of known) stale.delete(path);
  for (const [path, status] of changed) {
    if (status === "D") edits.set(path, null);
    else if (wanted.has(path)) stale.add(path);
  }
  const unstaged =
    stale.size > 0 ? statusByPath(await listRaw(folder, compare, { config: options.config })) : new Map();
  // Git cannot add a tracked path that has become a folder, or that now lies beyond a symlink.
  for (const [path, status] of unstaged) if (status === "D" && stale.delete(path)) edits.set(path, null);

  const apart = await setApart(request, [...stale], tracked, unstaged);
  for (const [path, { entry }] of apart) {
    stale.delete(path);
    edits.set(path, entry);
  }
  await setEntries(
    { root: top, env: options.env },
    [...edits].map(([path, entry]) => [rawPath(prefix) + path, entry]),
  );
  const flags = ["--add", "--remove", "--replace", "--ignore-skip-worktree-entries", "-z", "--stdin"];
  if (stale.size > 0)
    await git(folder, ["update-index", ...flags], { ...options, input: joinRaw([...stale]) });
  return {
    tree: await git(folder, ["write-tree"], options),
    apart,
    usualMode: await usualModeOf(folder, [...wanted]),
    isPlain: staged.every(({ tag, mode }) => tag === "H" && mode !== SUBMODULE_MODE),
  };
}

async function setApart(
  { folder, form, top, options, earlier: known, mayBlock }: ScanRequest,
  stale: RawPath[],
  tracked: Map<RawPath, IndexEntry>,
  unstaged: Map<RawPath, string>,
): Promise<Scan["apart"]> {
  const isExact = form === "exact";
  // A tracked file's own blob must be found, or touching it would count as a change.
  const candidates = isExact ? stale : stale.filter((path) => !tracked.has(path));
  const [found, filtered] = await Promise.all([
    mayBlock ? statAtOnce(folder, candidates) : statAll(folder, candidates),
    attributeOf(folder, "filter", isExact ? candidates : []),
  ]);
  const limit = isExact ? LIMITS.repositoryFileBytes : LIMITS.checkpointFileBytes;
  const describe = async (path: RawPath, stats: Stats): Promise<FileApart> => {
    const own = tracked.get(path);
    if (own?.tag === "H" && !unstaged.has(path)) return { stats, entry: own, checkedOut: true };
    const blob = await writeStandIn({ root: top, env: options.env }, folder, path, stats);
    return { stats, entry: { mode: "100644", blob }, checkedOut: false };
  };
  const apart = new Map<RawPath, FileApart>();
  for (const [path, stats] of found) {
    if (!stats.isFile() || (stats.size <= limit && !filtered.has(path))) continue;
    const earlier = known.get(path);
    apart.set(path, earlier && isUnchanged(earlier.stats, stats) ? earlier : await describe(path, stats));
  }
  return apart;
}

/** Ten times as fast as asking for each in the background. */
function statAtOnce(folder: string, paths: RawPath[]): Map<RawPath, Stats> {
  const found = new Map<RawPath, Stats>();
  for (const path of paths) {
    try {
      found.set(path, lstatSync(onDisk(folder, path)));
    } catch {
      // Nothing lies there.
    }
  }
  return found;
}

function statusByPath(fields: RawPath[]): Map<RawPath, string> {
  const statuses = new Map<RawPath, string>();
  for (let index = 0; index < fields.length; index += 2)
    statuses.set(fields[index + 1] ?? "", fields[index] ?? "");
  return statuses;
}

async function usualModeOf(folder: string, paths: RawPath[]): Promise<number | undefined> {
  const step = Math.ceil(paths.length / SAMPLED_FILES);
  const sample = await statAll(
    folder,
    paths.filter((_, index) => index % step === 0),
  );
  const modes = [...sample.values()].flatMap((stats) => (stats.isFile() ? stats.mode & 0o666 : [])).sort();
  return modes[modes.length >> 1];
}

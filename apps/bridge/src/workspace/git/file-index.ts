import type { Stats } from "node:fs";
import { cp, mkdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { LIMITS } from "@trestle/protocol/limits";
import { exactBytesEnvironment } from "./exact-bytes.ts";
import { GitFailure, type GitOptions, git } from "./git.ts";
import { attributeOf, joinRaw, listRaw, type RawPath, rawPath, statAll } from "./raw-paths.ts";
import { writeStandIn } from "./stand-ins.ts";
import {
  type Checkout,
  type Entry,
  type IndexEntry,
  listIndex,
  SUBMODULE_MODE,
  setEntries,
  subtree,
} from "./trees.ts";

/** A file whose bytes are not in the tree. */
export interface FileApart {
  stats: Stats;
  entry: Entry;
  /** The entry is the user's own, from which git checks this file out. Otherwise it is a stand-in. */
  checkedOut: boolean;
}

export interface Reading {
  tree: string;
  apart: Map<RawPath, FileApart>;
  /** The permissions that most of its files have, without their executable bits. */
  usualMode: number;
}

const SAMPLED_FILES = 25;

export const isUnchanged = (a: Stats, b: Stats): boolean =>
  a.ino === b.ino && a.size === b.size && a.mtimeMs === b.mtimeMs && a.ctimeMs === b.ctimeMs;

/**
 * A private index that follows a folder's files, but for ignored ones, so that reading them again costs only what
 * has changed. The user's own index is never written or locked. Calls must not overlap.
 *
 * `exact` keeps the bytes on disk, in the repository. So it sets apart what does not belong there: large files, and
 * those that a filter such as LFS keeps out. `converted` keeps what a commit would, in the home folder.
 */
export class FileIndex {
  private env: NodeJS.ProcessEnv | undefined;
  private copiedVersion = "";
  private apart = new Map<RawPath, FileApart>();
  private usualMode: number | undefined;

  constructor(
    private readonly checkout: Checkout,
    private readonly form: "exact" | "converted",
    private readonly scratch: string,
  ) {}

  /** The folder as it is now. */
  async read(): Promise<Reading> {
    const whole = await this.refresh().catch((error: unknown) => {
      if (!(error instanceof GitFailure)) throw error;
      // A file changed while it was read, or git has pruned objects that only this index knew.
      this.env = undefined;
      return this.refresh();
    });
    const tree = this.prefix ? await subtree(this.checkout, whole, this.prefix) : whole;
    return { tree, apart: this.apart, usualMode: this.usualMode ?? 0o644 };
  }

  /** Also looks again at the files that are set apart, which may have been committed since. */
  readAfresh(): Promise<Reading> {
    this.apart = new Map();
    return this.read();
  }

  /** The tree of the last reading, with the files themselves in the place of their stand-ins. */
  async withoutStandIns(): Promise<string> {
    const env = { ...this.env, GIT_INDEX_FILE: join(this.scratch, "whole") };
    const input = joinRaw([...this.apart].flatMap(([path, { checkedOut }]) => (checkedOut ? [] : path)));
    await git(this.top, ["read-tree", await git(this.top, ["write-tree"], this.options)], { env });
    await git(this.top, ["update-index", "-z", "--stdin"], { env, input });
    return git(this.top, ["write-tree"], { env });
  }

  /** The paths that no longer hold what was last read, once the folder has been moved. Those set apart are among them. */
  async changedIn(movedTo: string): Promise<Set<RawPath>> {
    const env = { ...this.env, GIT_WORK_TREE: movedTo };
    await git(movedTo, ["update-index", "-q", "--ignore-missing", "--refresh"], { env });
    return new Set(
      await listRaw(movedTo, ["diff-files", "-z", "--name-only", "--ignore-submodules=dirty"], { env }),
    );
  }

  /** The exact form has a git folder of its own, whose worktree is the folder alone. */
  private get prefix(): string {
    return this.form === "exact" ? "" : this.checkout.prefix;
  }

  private get top(): string {
    return this.form === "exact" ? this.checkout.folder : this.checkout.root;
  }

  /** LFS stores a copy of every file that it is shown. */
  private get options(): GitOptions {
    return { env: this.env, config: [`lfs.storage=${join(this.scratch, "lfs")}`] };
  }

  private async refresh(): Promise<string> {
    const { folder } = this.checkout;
    await this.prepare();
    const compare = ["diff-files", "-z", "--relative", "--name-status", "--ignore-submodules=dirty"];
    const [staged, untracked, known, changed] = await Promise.all([
      listIndex(folder),
      listRaw(folder, ["ls-files", "-z", "--others", "--exclude-standard"]),
      listRaw(folder, ["ls-files", "-z"], this.options),
      listRaw(folder, compare, this.options).then(statusByPath),
    ]);
    const tracked = new Map(
      staged
        .filter(({ mode }) => this.form === "converted" || mode !== SUBMODULE_MODE)
        .map((entry) => [entry.path, entry]),
    );
    // An untracked repository is listed as a folder.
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
      stale.size > 0
        ? statusByPath(await listRaw(folder, compare, { config: this.options.config }))
        : new Map();
    // Git cannot add a tracked path that has become a folder, or that now lies beyond a symlink.
    for (const [path, status] of unstaged) if (status === "D" && stale.delete(path)) edits.set(path, null);

    await this.setApart([...stale], tracked, unstaged);
    for (const [path, { entry }] of this.apart) {
      stale.delete(path);
      edits.set(path, entry);
    }
    await setEntries(
      { root: this.top, env: this.env },
      [...edits].map(([path, entry]) => [rawPath(this.prefix) + path, entry]),
    );
    const flags = ["--add", "--remove", "--replace", "--ignore-skip-worktree-entries", "-z", "--stdin"];
    if (stale.size > 0)
      await git(folder, ["update-index", ...flags], { ...this.options, input: joinRaw([...stale]) });
    this.usualMode ??= await usualModeOf(folder, [...wanted]);
    return git(folder, ["write-tree"], this.options);
  }

  private async setApart(
    stale: RawPath[],
    tracked: Map<RawPath, IndexEntry>,
    unstaged: Map<RawPath, string>,
  ): Promise<void> {
    const { folder } = this.checkout;
    const isExact = this.form === "exact";
    // A tracked file's own blob must be found, or touching it would count as a change.
    const candidates = isExact ? stale : stale.filter((path) => !tracked.has(path));
    const [found, filtered] = await Promise.all([
      statAll(folder, candidates),
      attributeOf(folder, "filter", isExact ? candidates : []),
    ]);
    const limit = isExact ? LIMITS.repositoryFileBytes : LIMITS.checkpointFileBytes;
    const describe = async (path: RawPath, stats: Stats): Promise<FileApart> => {
      const own = tracked.get(path);
      if (own?.tag === "H" && !unstaged.has(path)) return { stats, entry: own, checkedOut: true };
      const blob = await writeStandIn({ root: this.top, env: this.env }, folder, path, stats);
      return { stats, entry: { mode: "100644", blob }, checkedOut: false };
    };
    const apart = new Map<RawPath, FileApart>();
    for (const [path, stats] of found) {
      if (!stats.isFile() || (stats.size <= limit && !filtered.has(path))) continue;
      const earlier = this.apart.get(path);
      apart.set(path, earlier && isUnchanged(earlier.stats, stats) ? earlier : await describe(path, stats));
    }
    this.apart = apart;
  }

  private async prepare(): Promise<void> {
    const { folder, gitFolder, env } = this.checkout;
    const own = join(this.scratch, "index");
    if (!this.env) {
      await rm(this.scratch, { recursive: true, force: true });
      await mkdir(this.scratch, { recursive: true });
      this.copiedVersion = "";
      this.apart = new Map();
      this.env =
        this.form === "exact"
          ? await exactBytesEnvironment(folder, this.scratch)
          : { ...env, GIT_INDEX_FILE: own };
    }
    if (this.form === "exact") return;
    // The user's index knows which files are unchanged, and which a sparse checkout leaves out.
    const theirs = join(gitFolder, "index");
    const stats = await stat(theirs).catch(() => null);
    const version = `${stats?.ino} ${stats?.mtimeMs}`;
    if (stats && version !== this.copiedVersion) await cp(theirs, own, { preserveTimestamps: true });
    this.copiedVersion = version;
  }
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

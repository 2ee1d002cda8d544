import type { Stats } from "node:fs";
import { cp, lstat, mkdir, rm, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { LIMITS } from "@trestle/protocol/limits";
import { GitFailure, git } from "./git.ts";
import { exactBytesEnvironment } from "./snapshot.ts";
import {
  compareTrees,
  type Entry,
  joinRaw,
  listRaw,
  type RawPath,
  rawPath,
  SUBMODULE_MODE,
  subtree,
  writeBlob,
} from "./trees.ts";

/** A folder in a worktree. `prefix` leads from `root` to `folder`, and ends in a slash unless it is empty. */
export interface Checkout {
  root: string;
  folder: string;
  prefix: string;
}

/** A null entry removes the file. */
export type Edits = Map<RawPath, Entry | null>;

const STATS_AT_ONCE = 200;
// Their lengths are fixed, so a blob's size is enough to rule out nearly every other file.
const standIn = ({ size, mtimeMs }: Stats): string =>
  `Too large for Trestle to keep: ${`${size}`.padStart(15)} bytes, changed ${new Date(mtimeMs).toISOString()}\n`;
export const STAND_IN = { start: "Too large for Trestle to keep: ", bytes: 87 };

export function statRaw(folder: string, path: RawPath): Promise<Stats | null> {
  return lstat(Buffer.from(`${rawPath(folder)}/${path}`, "latin1")).catch(() => null);
}

/**
 * A private index that follows a folder's files, but for ignored ones, so that reading them again costs only what
 * has changed. The user's own index is never written or locked. Calls must not overlap.
 *
 * `exact` keeps the bytes on disk. `converted` keeps what a commit would, after line-ending rules and filters.
 */
export class FileIndex {
  private env: NodeJS.ProcessEnv | undefined;
  private userIndex = "";
  private copiedVersion = "";

  constructor(
    private readonly checkout: Checkout,
    private readonly form: "exact" | "converted",
    private readonly scratch: string,
  ) {}

  /** The folder as it is now, as a tree. */
  async read(): Promise<string> {
    const tree = await this.refresh().catch((error: unknown) => {
      if (!(error instanceof GitFailure)) throw error;
      // A file changed while it was read, or git has pruned objects that only this index knew.
      this.env = undefined;
      return this.refresh();
    });
    return this.prefix ? subtree(this.checkout.root, tree, this.prefix) : tree;
  }

  /** Those of the paths at which something lies that the last `read` left out, such as an ignored file. */
  async occupied(paths: RawPath[]): Promise<RawPath[]> {
    if (paths.length === 0) return [];
    const unknown = await this.list(["ls-files", "-z", "--others", "--directory", "--no-empty-directory"]);
    const occupied: RawPath[] = [];
    for (const path of paths) {
      const found = await statRaw(this.checkout.folder, path);
      const inTheWay = (other: RawPath): boolean =>
        path.startsWith(`${other}/`) || (found !== null && other.startsWith(`${path}/`));
      if ((found && !found.isDirectory()) || unknown.some(inTheWay)) occupied.push(path);
    }
    return occupied;
  }

  /** Changes files from how `read` last saw them. If other files would be lost, it returns those and changes nothing. */
  async write(edits: Edits): Promise<RawPath[]> {
    const { root } = this.checkout;
    const current = await this.run(["write-tree"]);
    const env = { ...this.env, GIT_INDEX_FILE: join(this.scratch, "target") };
    await git(this.top, ["read-tree", current], { env });
    await this.setEntries(edits, env);
    const target = await git(this.top, ["write-tree"], { env });
    const displaced = (await compareTrees(root, current, target, "no-renames"))
      .map(({ path }) => path.slice(rawPath(this.prefix).length))
      .filter((path) => !edits.has(path));
    // Git checks every file before it writes the first.
    if (displaced.length === 0)
      await this.run(["read-tree", "-m", "-u", "--no-recurse-submodules", current, target]);
    return displaced;
  }

  /** The exact form has a git folder of its own, whose worktree is the folder alone. */
  private get prefix(): string {
    return this.form === "exact" ? "" : this.checkout.prefix;
  }

  private get top(): string {
    return this.form === "exact" ? this.checkout.folder : this.checkout.root;
  }

  private async refresh(): Promise<string> {
    const { folder } = this.checkout;
    await this.prepare();
    const [staged, untracked, known, changed] = await Promise.all([
      listRaw(folder, ["ls-files", "-z", "--stage"]),
      listRaw(folder, ["ls-files", "-z", "--others", "--exclude-standard"]),
      this.list(["ls-files", "-z"]),
      this.list(["diff-files", "-z", "--relative", "--name-status", "--ignore-submodules=dirty"]),
    ]);
    const tracked = new Set(
      staged
        .filter((entry) => this.form === "converted" || !entry.startsWith(SUBMODULE_MODE))
        .map((entry) => entry.slice(entry.indexOf("\t") + 1)),
    );
    // An untracked repository is listed as a folder.
    const wanted = new Set([...tracked, ...untracked.filter((path) => !path.endsWith("/"))]);
    const edits: Edits = new Map(known.filter((path) => !wanted.has(path)).map((path) => [path, null]));
    const stale = new Set(wanted);
    for (const path of known) stale.delete(path);
    for (let index = 0; index < changed.length; index += 2) {
      const [status, path = ""] = changed.slice(index, index + 2);
      if (status === "D") edits.set(path, null);
      else if (wanted.has(path)) stale.add(path);
    }
    // Git cannot add a tracked path that has become a folder, or that now lies beyond a symlink.
    if (stale.size > 0) {
      const gone = await listRaw(folder, [
        "diff-files",
        "-z",
        "--relative",
        "--name-only",
        "--diff-filter=D",
      ]);
      for (const path of gone) if (stale.delete(path)) edits.set(path, null);
    }

    // A tracked file's own blob must be found, or touching it would count as a change.
    const limited = [...stale].filter((path) => this.form === "exact" || !tracked.has(path));
    for (const [path, stats] of await oversized(folder, limited)) {
      stale.delete(path);
      edits.set(path, { mode: "100644", blob: await writeBlob(folder, Buffer.from(standIn(stats))) });
    }
    await this.setEntries(edits, this.env);
    const flags = ["--add", "--remove", "--replace", "--ignore-skip-worktree-entries", "-z", "--stdin"];
    if (stale.size > 0) await this.run(["update-index", ...flags], joinRaw([...stale]));
    return this.run(["write-tree"]);
  }

  private async prepare(): Promise<void> {
    const { folder } = this.checkout;
    const own = join(this.scratch, "index");
    if (!this.env) {
      await rm(this.scratch, { recursive: true, force: true });
      await mkdir(this.scratch, { recursive: true });
      this.copiedVersion = "";
      this.userIndex = resolve(folder, await git(folder, ["rev-parse", "--git-path", "index"]));
      this.env =
        this.form === "exact" ? await exactBytesEnvironment(folder, this.scratch) : { GIT_INDEX_FILE: own };
    }
    if (this.form === "exact") return;
    // The user's index knows which files are unchanged, and which a sparse checkout leaves out.
    const stats = await stat(this.userIndex).catch(() => null);
    const version = `${stats?.ino} ${stats?.mtimeMs}`;
    if (stats && version !== this.copiedVersion) await cp(this.userIndex, own, { preserveTimestamps: true });
    this.copiedVersion = version;
  }

  private async setEntries(edits: Edits, env: NodeJS.ProcessEnv | undefined): Promise<void> {
    if (edits.size === 0) return;
    // A removal needs an object name too, and any of the right length will do.
    const anyObject = await git(this.top, ["hash-object", "--stdin"]);
    const records = [...edits]
      .sort(([, a], [, b]) => Number(a !== null) - Number(b !== null))
      .map(
        ([path, entry]) => `${entry?.mode ?? 0} ${entry?.blob ?? anyObject}\t${rawPath(this.prefix)}${path}`,
      );
    await git(this.top, ["update-index", "-z", "--index-info"], { env, input: joinRaw(records) });
  }

  private run(args: string[], input?: Buffer): Promise<string> {
    return git(this.checkout.folder, args, { env: this.env, input });
  }

  private list(args: string[]): Promise<RawPath[]> {
    return listRaw(this.checkout.folder, args, this.env);
  }
}

export async function oversized(folder: string, paths: RawPath[]): Promise<Map<RawPath, Stats>> {
  const found = new Map<RawPath, Stats>();
  const check = async (path: RawPath): Promise<void> => {
    const stats = await statRaw(folder, path);
    if (stats && stats.size > LIMITS.checkpointFileBytes) found.set(path, stats);
  };
  for (let start = 0; start < paths.length; start += STATS_AT_ONCE)
    await Promise.all(paths.slice(start, start + STATS_AT_ONCE).map(check));
  return found;
}

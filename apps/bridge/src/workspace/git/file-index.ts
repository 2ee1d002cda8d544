import { Stats } from "node:fs";
import { cp, mkdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { exactBytesEnvironment } from "./exact-bytes.ts";
import type { FolderWatch } from "./folder-watch.ts";
import { GitFailure, type GitOptions, git } from "./git.ts";
import { joinRaw, listRaw, type RawPath } from "./raw-paths.ts";
import { type FileApart, type Scan, scanFolder } from "./scan.ts";
import { TreePatcher } from "./tree-patcher.ts";
import { type Checkout, subtree } from "./trees.ts";

export interface Reading {
  tree: string;
  apart: Map<RawPath, FileApart>;
  /** The permissions that most of its files have, without their executable bits. */
  usualMode: number;
  /** Readings share this while all that has changed since the last scan is known. */
  sinceScan?: Pick<TreePatcher, "ignored" | "written">;
}

/**
 * `watched` may go by what the folder's watcher has heard, which is all but a write through a memory map or another
 * hard link. Whatever overwrites, deletes or lands files asks for `scanned`.
 */
export type Certainty = "scanned" | "watched";

/** For a folder with many files. */
export interface Aids {
  watch: FolderWatch;
  /** Runs `scanFolder` outside the bridge. */
  scan?: typeof scanFolder;
}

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
  private patcher: TreePatcher | undefined;

  constructor(
    private readonly checkout: Checkout,
    private readonly form: "exact" | "converted",
    private readonly scratch: string,
    private readonly aids?: Aids,
  ) {}

  /** The folder as it is now. */
  async read(certainty: Certainty = "scanned"): Promise<Reading> {
    const whole = (certainty === "watched" && (await this.patcher?.update())) || (await this.scan());
    const tree = this.prefix ? await subtree(this.checkout, whole, this.prefix) : whole;
    return { tree, apart: this.apart, usualMode: this.usualMode ?? 0o644, sinceScan: this.patcher };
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

  private async scan(): Promise<string> {
    const { aids, checkout, form } = this;
    this.patcher = undefined;
    const changesSince = await aids?.watch.mark();
    let scan = await this.tryScan();
    if ("stderr" in scan) {
      // A file changed while it was read, or git has pruned objects that only this index knew.
      this.env = undefined;
      scan = await this.tryScan();
    }
    if ("stderr" in scan) throw new GitFailure("update-index", scan.stderr);
    // They lose their methods on the way from another process.
    for (const { stats } of scan.apart.values()) Object.setPrototypeOf(stats, Stats.prototype);
    this.apart = scan.apart;
    this.usualMode ??= scan.usualMode;
    if (changesSince && scan.isPlain)
      this.patcher = new TreePatcher({ root: checkout.folder, env: this.env }, form, scan, changesSince);
    return scan.tree;
  }

  private async tryScan(): Promise<Scan | { stderr: string }> {
    await this.prepare();
    const { aids, checkout, form, top, prefix, options, apart: earlier } = this;
    const request = {
      folder: checkout.folder,
      form,
      top,
      prefix,
      options,
      earlier,
      mayBlock: Boolean(aids?.scan),
    };
    return (aids?.scan ?? scanFolder)(request);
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

import { existsSync } from "node:fs";
import { cp, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { Refusal } from "@trestle/protocol/refusal";
import { syncFolder } from "@trestle/system/synced-files";
import writeFileAtomic from "write-file-atomic";
import { causeOf } from "../../platform/full-disk.ts";
import { runProgram } from "../../platform/run-program.ts";
import type { Item } from "../checkpoints/items.ts";
import { unpack } from "../checkpoints/unpack.ts";
import type { FileIndex } from "../git/file-index.ts";
import { git, gitOrNull } from "../git/git.ts";
import { rebasedBranchFile, refreshIndex } from "../git/git-state.ts";
import { inBatches, onDisk, type RawPath } from "../git/raw-paths.ts";
import { commonFolder } from "../git/repository.ts";
import { relinkSubmodules } from "../git/submodules.ts";
import type { Checkout } from "../git/trees.ts";
import { largeBuildFolders } from "./disk-use.ts";
import { findReproducible, stillReproducible } from "./reproducible.ts";
import { saveWork } from "./saved-work.ts";
import { deleteBranch, noteBranch, reviveBranch, type ShelvedBranch } from "./shelved-branch.ts";

interface Label {
  /** Null if `HEAD` was detached. */
  branch: ShelvedBranch | null;
  /** Build folders that were deleted. */
  leftOut: string[];
  /** Files that were deleted, since the saved ref has them. */
  thinned: [RawPath, Item][];
}

export interface Shelving {
  exact: FileIndex;
  baseTree: string;
  /** Whether the saved ref holds even the large files. Otherwise they stay on the shelf. */
  savesAll: boolean;
}

const COPY = { recursive: true, preserveTimestamps: true, verbatimSymlinks: true };

/** Tools such as Go's make folders that even their owner cannot empty. */
async function removeFolder(folder: string): Promise<void> {
  if (!existsSync(folder)) return;
  await runProgram("find", [
    folder,
    "-type",
    "d",
    "!",
    "-perm",
    "-700",
    "-exec",
    "chmod",
    "u+rwx",
    "{}",
    ";",
  ]);
  await rm(folder, { recursive: true, force: true });
}

/**
 * Where a worktree lies while it is put away. It gets there and back by one rename, so with all that git cannot hold,
 * and never in part. Only then is it thinned of what git or a build can make again.
 */
export class Shelf {
  readonly folder: string;
  private readonly files: string;
  private readonly gitFolder: string;

  private readonly root: string;

  /** Without `repository`, the shelf of a thread that has several is the folder that holds all of theirs. */
  constructor(
    private readonly threadId: string,
    threadFolder: string,
    repository = "",
  ) {
    this.root = join(threadFolder, repository);
    this.folder = join(dirname(threadFolder), ".shelved", threadId, encodeURIComponent(repository));
    this.files = join(this.folder, "files");
    this.gitFolder = join(this.folder, "git");
  }

  get holdsFiles(): boolean {
    return existsSync(this.files);
  }

  /** Also true once its files have gone back, until it is removed. */
  get isInUse(): boolean {
    return this.holdsFiles || (existsSync(this.labelFile) && existsSync(this.root));
  }

  async readLabel(): Promise<Label> {
    return JSON.parse(await readFile(this.labelFile, "utf8")) as Label;
  }

  /** `onShelved` is called once the worktree is gone from its place, and nothing can fail any more. */
  async putAway(
    checkout: Checkout,
    { exact, baseTree, savesAll }: Shelving,
    onShelved: () => void,
  ): Promise<void> {
    const { root, files } = this;
    if (this.holdsFiles)
      throw new Refusal("CONFLICT", `${files} holds this worktree already. Move ${root} away.`);
    if (existsSync(join(checkout.gitFolder, "locked")))
      throw new Refusal("CONFLICT", `The worktree is locked. Run "git worktree unlock ${root}" first.`);
    const reading = await exact.readAfresh();
    const tree = savesAll ? await exact.withoutStandIns() : reading.tree;
    const reproducible = await findReproducible(checkout, reading, { tree, base: baseTree });
    const label: Label = {
      branch: await noteBranch(checkout),
      leftOut: await largeBuildFolders(root),
      thinned: [],
    };
    await saveWork(checkout, this.threadId, tree);
    try {
      await removeFolder(this.folder);
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      await cp(checkout.gitFolder, this.gitFolder, { ...COPY, filter: (path) => !path.endsWith(".lock") });
      await this.writeLabel(label);
      await rename(root, files);
    } catch (error) {
      const cause = await causeOf(error, root);
      await removeFolder(this.folder);
      throw new Refusal("PRECONDITION_FAILED", `The worktree could not be saved, and is as it was. ${cause}`);
    }
    for (const folder of [this.folder, dirname(root)]) syncFolder(folder);
    onShelved();
    await removeFolder(checkout.gitFolder);
    for (const folder of label.leftOut) await removeFolder(join(files, folder));
    label.thinned = await stillReproducible(reproducible, files, exact, reading);
    await this.writeLabel(label);
    await this.thin(label);
  }

  /** Its branch gets another name if its own has been taken or moved meanwhile. */
  async bringBack(repository: string): Promise<void> {
    const { root, files } = this;
    if (this.holdsFiles) {
      const label = await this.readLabel();
      // Whatever has been put in its place is not ours to delete.
      if (existsSync(root)) await rename(root, `${root}-leftover-${Date.now()}`);
      const gitFolder = await this.placeForGitFolder(repository);
      const branch = label.branch && (await reviveBranch(repository, label.branch));
      try {
        await cp(this.gitFolder, gitFolder, COPY);
        await link(files, gitFolder);
        if (branch && branch.name !== label.branch?.name) await switchTo(files, gitFolder, branch.name);
        await unpack({ root: files, prefix: "", env: {} }, label.thinned, files, this.folder);
        await mkdir(dirname(root), { recursive: true });
        await rename(files, root);
      } catch (error) {
        const cause = await causeOf(error, files);
        await this.thin(label);
        await removeFolder(gitFolder);
        await branch?.takeBack();
        throw new Refusal(
          "PRECONDITION_FAILED",
          `Nothing was restored, and the work is still saved. ${cause}`,
        );
      }
    }
    await link(root, await git(root, ["rev-parse", "--absolute-git-dir"]));
    await relinkSubmodules(root);
    // Git may have collected commits that only this reflog knew.
    await gitOrNull(root, [
      "reflog",
      "expire",
      "--stale-fix",
      "--expire=never",
      "--expire-unreachable=never",
      "HEAD",
    ]);
    await refreshIndex(root);
  }

  /** Deletes the branch that the worktree was on, if `isDisposable` allows that. */
  async dropBranch(repository: string, isDisposable: (name: string) => boolean): Promise<void> {
    const label = await this.readLabel();
    const { branch } = label;
    if (branch && isDisposable(branch.name) && (await deleteBranch(repository, branch)))
      await this.writeLabel({ ...label, branch: { ...branch, deleted: true } });
  }

  remove(): Promise<void> {
    return removeFolder(this.folder);
  }

  private get labelFile(): string {
    return join(this.folder, "label.json");
  }

  private async writeLabel(label: Label): Promise<void> {
    await writeFileAtomic(this.labelFile, JSON.stringify(label));
    syncFolder(this.folder);
  }

  private thin({ thinned }: Label): Promise<void> {
    return inBatches(thinned, ([path]) => rm(onDisk(this.files, path), { force: true }));
  }

  /** One that a crash has left is replaced. */
  private async placeForGitFolder(repository: string): Promise<string> {
    const usual = join(await commonFolder(repository), "worktrees", basename(this.root));
    const owner = await readFile(join(usual, "gitdir"), "utf8").catch(() => null);
    if (owner && ![this.root, this.files].includes(dirname(resolve(usual, owner.trim()))))
      return `${usual}-${Date.now()}`;
    await removeFolder(usual);
    return usual;
  }
}

async function link(root: string, gitFolder: string): Promise<void> {
  await writeFile(join(gitFolder, "gitdir"), `${join(root, ".git")}\n`);
  await writeFile(join(root, ".git"), `gitdir: ${gitFolder}\n`);
}

async function switchTo(root: string, gitFolder: string, branch: string): Promise<void> {
  const rebased = rebasedBranchFile(gitFolder);
  if (rebased) await writeFile(rebased, `refs/heads/${branch}\n`);
  else await git(root, ["symbolic-ref", "HEAD", `refs/heads/${branch}`]);
}

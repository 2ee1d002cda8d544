import { existsSync, renameSync } from "node:fs";
import { cp, mkdir, readdir, rm, symlink, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { readTextFile } from "@trestle/system/files";
import { git, gitLines, gitOrNull } from "./git.ts";

/** Commits by the full names of their refs. */
export type Tips = Record<string, string | undefined>;

export interface Stash {
  commit: string;
  message: string;
}

const STASH = "refs/stash";

const STORES = ["refs", "packed-refs", "reftable"];
const LISTING = ["for-each-ref", "--format=%(objectname) %(refname)"];

/** With `--git-dir`, so that git enters no worktree. */
export async function listTips(
  gitFolder: string,
  patterns: string[],
  env?: NodeJS.ProcessEnv,
): Promise<Tips> {
  const lines = await gitLines(gitFolder, ["--git-dir=.", ...LISTING, ...patterns], { env });
  return Object.fromEntries(lines.map((line) => line.split(" ").reverse()));
}

/** What a sandbox leaves there could lead git to any file, or hold it up for ever. */
export async function removeLinks(folder: string, except?: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink() || entry.isFIFO()) await rm(path, { force: true });
    else if (entry.isDirectory() && entry.name !== except) await removeLinks(path);
  }
}

/**
 * A repository's refs as a sandbox has them. Git moves a branch by renaming a file in a folder that other branches
 * share, so no rule for files can grant one branch alone.
 */
export class RefCopy {
  /** The only part that the sandbox can write. Nothing is ever written through a path below its top. */
  readonly shared: string;
  private readonly current: string;

  constructor(
    private readonly folder: string,
    private readonly common: string,
  ) {
    this.shared = join(folder, "shared");
    this.current = join(this.shared, "current");
  }

  /** What makes the sandbox's view of the repository lead here. */
  get links(): { path: string; target: string }[] {
    return [
      ...STORES.map((name) => ({ path: join(this.common, name), target: join(this.current, name) })),
      { path: join(this.common, "logs"), target: join(this.shared, "logs") },
    ];
  }

  /** Its branches. None, if the sandbox has broken it. */
  async read(): Promise<Tips> {
    await removeLinks(this.shared);
    return listTips(join(this.folder, "view"), ["refs/heads"], this.env).catch(() => ({}));
  }

  /** Oldest first. */
  async stashes(): Promise<Stash[]> {
    const walk = ["--git-dir=.", "log", "--walk-reflogs", "--format=%H %gs", STASH, "--"];
    const lines = await gitLines(join(this.folder, "view"), walk, { env: this.env }).catch(() => []);
    return lines
      .reverse()
      .map((line) => ({ commit: line.replace(/ .*/, ""), message: line.replace(/^\S+ ?/, "") }));
  }

  /** The tags that the sandbox has made or moved. */
  async ownTags(): Promise<Tips> {
    const given: Tips = JSON.parse(readTextFile(join(this.folder, "tags.json")) ?? "{}");
    const inside = await listTips(join(this.folder, "view"), ["refs/tags"], this.env).catch(() => ({}));
    return Object.fromEntries(Object.entries(inside).filter(([ref, object]) => given[ref] !== object));
  }

  /** Replaces it with the repository's refs as they are now. Its own tags and stashes stay, and the branches that are `kept`. */
  async renew(kept: Tips): Promise<void> {
    const { common, current, folder } = this;
    const [stashes, ownTags] = [await this.stashes(), await this.ownTags()];
    const tags = await listTips(common, ["refs/tags"]);
    const [fresh, old, view] = [join(folder, "fresh"), join(folder, "old"), join(folder, "view")];
    for (const each of [fresh, old]) await rm(each, { recursive: true, force: true });
    await mkdir(join(fresh, "refs"), { recursive: true });
    await this.makeRepository(fresh);
    if (this.hasReftable) await cp(join(common, "reftable"), join(fresh, "reftable"), { recursive: true });
    else {
      const lines = await gitLines(common, [
        "--git-dir=.",
        ...LISTING,
        "refs/heads",
        "refs/remotes",
        "refs/tags",
      ]);
      await writeFile(join(fresh, "packed-refs"), lines.map((line) => `${line}\n`).join(""));
    }
    const update = (...args: string[]): Promise<unknown> =>
      gitOrNull(fresh, ["--git-dir=.", "update-ref", ...args], { env: this.env });
    await update("-d", STASH);
    for (const { commit, message } of stashes)
      await update("--create-reflog", "-m", message || "stash", STASH, commit);
    for (const [ref, object] of Object.entries({ ...ownTags, ...kept }))
      if (object && !tags[ref]) await update(ref, object);
    await mkdir(join(this.shared, "logs"), { recursive: true });
    // With no pause between them, since the sandbox has no refs meanwhile.
    if (existsSync(current)) renameSync(current, old);
    renameSync(fresh, current);
    await writeFile(join(folder, "tags.json"), JSON.stringify(tags));
    if (existsSync(view)) return;
    await mkdir(view);
    await this.makeRepository(view);
    for (const { path, target } of this.links) await symlink(target, join(view, basename(path)));
  }

  private get env(): NodeJS.ProcessEnv {
    return { GIT_OBJECT_DIRECTORY: join(this.common, "objects") };
  }

  private get hasReftable(): boolean {
    return existsSync(join(this.common, "reftable"));
  }

  private async makeRepository(folder: string): Promise<void> {
    const format = await git(this.common, ["--git-dir=.", "rev-parse", "--show-object-format"]);
    const extensions = `objectFormat = ${format}\n${this.hasReftable ? "refStorage = reftable\n" : ""}`;
    await writeFile(
      join(folder, "config"),
      `[core]\nrepositoryFormatVersion = 1\nbare = true\n[extensions]\n${extensions}`,
    );
    await writeFile(join(folder, "HEAD"), "ref: refs/heads/none\n");
  }
}

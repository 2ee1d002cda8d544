import { execFile } from "node:child_process";
import { copyFile, mkdir, stat, utimes } from "node:fs/promises";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";

const DEADLINE_MS = 60_000;
const USAGE_ERROR = 129;
const SNAPSHOT_TRIES = 5;

// No hook or monitor runs, and the copy of an index is whole in itself.
const CONFIG = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "core.safecrlf=false",
];

const ENVIRONMENT: NodeJS.ProcessEnv = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_OPTIONAL_LOCKS: "0",
  // Fixed, so that the same files give the same commit, whose merges are then known already.
  ...Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((role) => [
      [`GIT_${role}_NAME`, "Conflict radar"],
      [`GIT_${role}_EMAIL`, "radar@localhost"],
      [`GIT_${role}_DATE`, "4000000000 +0000"],
    ]),
  ),
};

interface Options {
  env?: NodeJS.ProcessEnv;
  /** Exit code 1 is an answer, and no failure. */
  mayRefuse?: boolean;
}

function git(cwd: string, args: string[], { env, mayRefuse }: Options = {}): Promise<string> {
  const options = {
    cwd,
    env: { ...process.env, ...ENVIRONMENT, ...env },
    maxBuffer: 2 ** 26,
    timeout: DEADLINE_MS,
  };
  return new Promise((done, fail) => {
    execFile(
      "git",
      [...CONFIG.flatMap((setting) => ["-c", setting]), ...args],
      options,
      (error, stdout, stderr) => {
        if (!error || (mayRefuse && error.code === 1)) return done(stdout.replace(/\n$/, ""));
        const tooOld = args[0] === "merge-tree" && error.code === USAGE_ERROR;
        fail(
          new Error(
            tooOld ? "Trial merges need git 2.38 or later." : stderr.trim().slice(0, 300) || error.message,
          ),
        );
      },
    );
  });
}

export interface Checkout {
  root: string;
  /** The thread's folder within it: empty, or ending in a slash. */
  prefix: string;
  index: string;
  objects: string;
}

export async function locate(folder: string): Promise<Checkout> {
  await stat(folder).catch(() => Promise.reject(new Error("Its folder is gone.")));
  const asked = ["--show-toplevel", "--show-prefix", "--git-path", "index", "--git-path", "objects"];
  const [root = "", prefix = "", index = "", objects = ""] = (
    await git(folder, ["rev-parse", ...asked], { env: { LC_ALL: "C" } }).catch((error: Error) => {
      throw error.message.includes("not a git repository")
        ? new Error("Its folder is not a git repository.")
        : error;
    })
  ).split("\n");
  return { root, prefix, index: resolve(folder, index), objects: resolve(folder, objects) };
}

/** Git on one repository, with every index and object that it writes kept in a scratch folder. */
export class Trial {
  private readonly env: NodeJS.ProcessEnv;

  constructor(
    private readonly repository: Checkout,
    private readonly scratch: string,
  ) {
    // Quoted, since the variable is a list that a colon would split.
    const alternates = `"${repository.objects.replace(/["\\]/g, "\\$&")}"`;
    this.env = {
      GIT_OBJECT_DIRECTORY: join(scratch, "objects"),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates,
      // Git LFS would keep a copy of each large file in the repository.
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: "lfs.storage",
      GIT_CONFIG_VALUE_0: join(scratch, "lfs"),
    };
  }

  /** A commit on top of the checkout's own, with all that it holds now except what git ignores. */
  async snapshot(checkout: Checkout): Promise<string> {
    await mkdir(join(this.scratch, "objects"), { recursive: true });
    let parents = await this.parentsIn(checkout);
    for (let tries = 0; tries < SNAPSHOT_TRIES; tries++) {
      const [before, tree] = [parents, await this.treeOf(checkout)];
      parents = await this.parentsIn(checkout);
      // Files from after a merge, on a commit from before it, would look like a conflict.
      if (isDeepStrictEqual(before, parents)) return this.commit(tree, parents);
    }
    throw new Error("It got new commits each time that its files were read.");
  }

  /** Null if there is no such commit. */
  async resolve(name: string): Promise<string | null> {
    const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`];
    return (await this.run(args, true)) || null;
  }

  /** What a commit has changed since it left the base. A renamed file counts under both names. */
  async changedFiles(base: string, commit: string): Promise<string[]> {
    const fork = await this.run(["merge-base", base, commit], true);
    if (!fork) throw new Error("It shares no history with its base.");
    return (await this.run(["diff-tree", "-r", "-z", "--name-only", fork, commit]))
      .split("\0")
      .filter(Boolean);
  }

  /** The tree has conflict markers in the files that clash. */
  async merge(ours: string, theirs: string): Promise<{ tree: string; conflicts: string[] }> {
    const flags = ["--write-tree", "--name-only", "-z", "--allow-unrelated-histories"];
    const [files = "", messages = ""] = (await this.run(["merge-tree", ...flags, ours, theirs], true)).split(
      "\0\0",
    );
    const [tree = "", ...conflicts] = files.split("\0").filter(Boolean);
    // A conflict over a renamed folder names no file. Its message starts with a count and the paths.
    const folders = conflicts.length === 0 ? messages.split("\0").slice(1, 2) : [];
    // Where a file meets a folder, git names it after the commit that it came from.
    return {
      tree,
      conflicts: [...new Set([...conflicts, ...folders].map((path) => path.replace(/~[0-9a-f]{40,}$/, "")))],
    };
  }

  commit(tree: string, parents: string[]): Promise<string> {
    const flags = parents.flatMap((parent) => ["-p", parent]);
    return this.run(["commit-tree", "--no-gpg-sign", ...flags, "-m", "Trial", tree]);
  }

  /** In the middle of a merge, the files hold the other side's work already. */
  private async parentsIn({ root }: Checkout): Promise<string[]> {
    const asked = ["rev-list", "--no-walk=unsorted", "--ignore-missing", "HEAD", "MERGE_HEAD", "--"];
    const parents = await git(root, asked, { env: this.env });
    if (!parents) throw new Error("Its repository has no commit yet.");
    return parents.split("\n");
  }

  private async treeOf({ root, index }: Checkout): Promise<string> {
    const env = { ...this.env, GIT_INDEX_FILE: join(this.scratch, "index") };
    // Git reads again only the files that are newer than the index, so the copy must not look any newer.
    const before = Math.floor((await stat(index)).mtimeMs / 1000) - 1;
    await copyFile(index, env.GIT_INDEX_FILE);
    await utimes(env.GIT_INDEX_FILE, before, before);
    await git(root, ["add", "--all", "--ignore-errors"], { env, mayRefuse: true });
    return git(root, ["write-tree"], { env });
  }

  private run(args: string[], mayRefuse = false): Promise<string> {
    return git(this.repository.root, args, { env: this.env, mayRefuse });
  }
}

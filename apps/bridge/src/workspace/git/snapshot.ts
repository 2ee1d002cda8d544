import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { git, gitBytes, gitOrNull } from "./git.ts";

const IDENTITY: NodeJS.ProcessEnv = {
  GIT_AUTHOR_NAME: "Trestle",
  GIT_AUTHOR_EMAIL: "trestle@localhost",
  GIT_COMMITTER_NAME: "Trestle",
  GIT_COMMITTER_EMAIL: "trestle@localhost",
};

/**
 * Commits a worktree without touching it, in the shape of a stash: the tree holds every file that is not
 * ignored, the first parent is HEAD, and the second holds the index.
 */
export async function takeSnapshot(root: string, message: string): Promise<string> {
  const paths = await presentPaths(root);
  const files = await withoutConversions(root, async (env) => {
    await git(root, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], {
      env,
      input: paths,
    });
    return git(root, ["write-tree"], { env });
  });
  // An index with conflicts has no tree. The files still hold both sides.
  const index = (await gitOrNull(root, ["write-tree"])) ?? "HEAD^{tree}";
  const staged = await commitPrivately(root, index, ["HEAD"], "Staged changes");
  return commitPrivately(root, files, ["HEAD", staged], message);
}

/** Makes a commit for a private ref. It needs no identity or key of the user's. */
export function commitPrivately(
  root: string,
  tree: string,
  parents: string[],
  message: string,
): Promise<string> {
  const parentFlags = parents.flatMap((parent) => ["-p", parent]);
  return git(root, ["commit-tree", "--no-gpg-sign", ...parentFlags, "-m", message, tree], { env: IDENTITY });
}

/** Git cannot add a tracked path that has become a folder, or that now lies beyond a symlink. */
async function presentPaths(root: string): Promise<Buffer> {
  // Latin-1 carries any bytes, and a file's name need not be UTF-8.
  const list = async (args: string[]): Promise<string[]> =>
    (await gitBytes(root, args)).toString("latin1").split("\0").filter(Boolean);
  const gone = new Set(await list(["diff-files", "-z", "--name-only", "--diff-filter=D"]));
  const all = await list(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  return Buffer.from(all.flatMap((path) => (gone.has(path) ? [] : `${path}\0`)).join(""), "latin1");
}

/** Fills an empty worktree whose HEAD is the snapshot's first parent. */
export async function unpackSnapshot(root: string, snapshot: string): Promise<void> {
  await withoutConversions(root, async (env) => {
    await git(root, ["read-tree", snapshot], { env });
    await git(root, ["checkout-index", "--all", "--force"], { env });
  });
  await git(root, ["read-tree", `${snapshot}^2`]);
  await git(root, ["update-index", "-q", "--refresh"]);
}

/**
 * Lets git use the repository's objects with no line-ending rules and no filters, so files come back byte for
 * byte. Only `info/attributes` outranks a `.gitattributes`, hence a scratch git folder with one of its own.
 */
export async function exactBytesEnvironment(folder: string, scratch: string): Promise<NodeJS.ProcessEnv> {
  const objects = resolve(folder, await git(folder, ["rev-parse", "--git-path", "objects"]));
  const format = await git(folder, ["rev-parse", "--show-object-format"]);
  await git(scratch, ["init", "--quiet", "--bare", "--template=", `--object-format=${format}`]);
  await mkdir(join(scratch, "info"), { recursive: true });
  await writeFile(
    join(scratch, "info", "attributes"),
    "* -text -eol -filter -ident -working-tree-encoding\n",
  );
  return { GIT_DIR: scratch, GIT_WORK_TREE: folder, GIT_OBJECT_DIRECTORY: objects };
}

async function withoutConversions<Result>(
  root: string,
  work: (env: NodeJS.ProcessEnv) => Promise<Result>,
): Promise<Result> {
  const scratch = await mkdtemp(join(tmpdir(), "trestle-git-"));
  try {
    return await work(await exactBytesEnvironment(root, scratch));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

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
  const paths = await gitBytes(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  const files = await withoutConversions(root, async (env) => {
    await git(root, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], {
      env,
      input: paths,
    });
    return git(root, ["write-tree"], { env });
  });
  // An index with conflicts has no tree. The files still hold both sides.
  const index = (await gitOrNull(root, ["write-tree"])) ?? "HEAD^{tree}";
  const commit = (tree: string, parents: string[], text: string): Promise<string> => {
    const parentFlags = parents.flatMap((parent) => ["-p", parent]);
    return git(root, ["commit-tree", "--no-gpg-sign", ...parentFlags, "-m", text, tree], { env: IDENTITY });
  };
  return commit(files, ["HEAD", await commit(index, ["HEAD"], "Staged changes")], message);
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
 * Runs git on the repository's objects with no line-ending rules and no filters, so files come back byte for
 * byte. Only `info/attributes` outranks a `.gitattributes`, hence a scratch git folder with one of its own.
 */
async function withoutConversions<Result>(
  root: string,
  work: (env: NodeJS.ProcessEnv) => Promise<Result>,
): Promise<Result> {
  const objects = resolve(root, await git(root, ["rev-parse", "--git-path", "objects"]));
  const format = await git(root, ["rev-parse", "--show-object-format"]);
  const scratch = await mkdtemp(join(tmpdir(), "trestle-git-"));
  try {
    await git(scratch, ["init", "--quiet", "--bare", "--template=", `--object-format=${format}`]);
    await mkdir(join(scratch, "info"), { recursive: true });
    await writeFile(
      join(scratch, "info", "attributes"),
      "* -text -eol -filter -ident -working-tree-encoding\n",
    );
    return await work({ GIT_DIR: scratch, GIT_WORK_TREE: root, GIT_OBJECT_DIRECTORY: objects });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

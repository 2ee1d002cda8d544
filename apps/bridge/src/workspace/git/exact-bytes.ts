import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { git, gitLines } from "./git.ts";

export const IDENTITY: NodeJS.ProcessEnv = {
  GIT_AUTHOR_NAME: "Trestle",
  GIT_AUTHOR_EMAIL: "trestle@localhost",
  GIT_COMMITTER_NAME: "Trestle",
  GIT_COMMITTER_EMAIL: "trestle@localhost",
};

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

/**
 * Lets git use the repository's objects with no line-ending rules and no filters, so files come back byte for
 * byte. Only `info/attributes` outranks a `.gitattributes`, hence a git folder with one of its own.
 */
export async function exactBytesEnvironment(folder: string, gitFolder: string): Promise<NodeJS.ProcessEnv> {
  const asked = ["rev-parse", "--show-object-format", "--path-format=absolute", "--git-path", "objects"];
  const [format, objects] = await gitLines(folder, asked);
  await mkdir(join(gitFolder, "info"), { recursive: true, mode: 0o700 });
  await git(gitFolder, ["init", "--quiet", "--bare", "--template=", `--object-format=${format}`]);
  await git(gitFolder, ["--git-dir=.", "config", "core.symlinks", "true"]);
  await writeFile(
    join(gitFolder, "info", "attributes"),
    "* -text -eol -filter -ident -working-tree-encoding\n",
  );
  return { GIT_DIR: gitFolder, GIT_WORK_TREE: folder, GIT_OBJECT_DIRECTORY: objects };
}

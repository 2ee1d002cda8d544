import { createReadStream, existsSync } from "node:fs";
import { cp, mkdir, readdir, rename, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { asInput, git, gitLines } from "../git/git.ts";
import { commonFolder } from "../git/repository.ts";
import type { Repository } from "../git/trees.ts";

const LFS_POINTER_BYTES = 1024;
const LFS_NAME = /^[\da-f]{64}$/;

const lfsPath = (gitFolder: string, name: string): string =>
  join(gitFolder, "lfs", "objects", name.slice(0, 2), name.slice(2, 4), name);

/** Lets git read the repository's objects, and has it write new ones to `scratch`. */
export async function writingApart(root: string, scratch: string): Promise<Repository> {
  await mkdir(join(scratch, "pack"), { recursive: true });
  const objects = await git(root, ["rev-parse", "--path-format=absolute", "--git-path", "objects"]);
  return {
    root,
    env: { GIT_OBJECT_DIRECTORY: scratch, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) },
  };
}

export async function commitsAmong(root: string, names: string[]): Promise<string[]> {
  const input = asInput(names);
  const options = { input, env: { GIT_NO_LAZY_FETCH: "1" } };
  const answers = await gitLines(root, ["cat-file", "--batch-check=%(objectname) %(objecttype)"], options);
  return answers.flatMap((line) => (line.endsWith(" commit") ? line.slice(0, -" commit".length) : []));
}

/** Writes all that `revisions` reach. One that begins with ^ is what the other side has. */
export async function writePack({ root, env }: Repository, revisions: string[], file: string): Promise<void> {
  const name = await git(root, ["pack-objects", "--quiet", "--revs", "--delta-base-offset", file], {
    env,
    input: asInput(revisions),
    config: ["pack.packSizeLimit=0", "pack.writeReverseIndex=false"],
  });
  await rename(`${file}-${name}.pack`, file);
  await rm(`${file}-${name}.idx`);
}

/** Fails unless the repository then has all that `tips` reach. */
export async function readPack({ root, env }: Repository, file: string, tips: string[]): Promise<void> {
  await git(root, ["index-pack", "--stdin"], { env, input: createReadStream(file) });
  await git(root, ["rev-list", "--objects", "--quiet", "--stdin", "--not", "--all"], {
    env,
    input: asInput(tips),
  });
}

/** Links the LFS files that `revisions` point to into a folder, since no pack holds them. */
export async function gatherLfs(
  { root, env }: Repository,
  revisions: string[],
  folder: string,
): Promise<void> {
  const gitFolder = await commonFolder(root);
  await mkdir(folder);
  if (!existsSync(join(gitFolder, "lfs", "objects"))) return;
  const filters = [
    "--filter=object:type=blob",
    `--filter=blob:limit=${LFS_POINTER_BYTES}`,
    "--filter-provided-objects",
  ];
  const list = ["rev-list", "--objects", "--no-object-names", ...filters, "--stdin"];
  const small = await gitLines(root, list, { env, input: asInput(revisions) });
  const contents = await git(root, ["cat-file", "--batch"], { env, input: asInput(small) });
  const names = new Set([...contents.matchAll(/^oid sha256:([\da-f]{64})$/gm)].map(([, name = ""]) => name));
  for (const name of names)
    if (existsSync(lfsPath(gitFolder, name))) await symlink(lfsPath(gitFolder, name), join(folder, name));
}

export async function receiveLfs(root: string, folder: string): Promise<void> {
  const gitFolder = await commonFolder(root);
  for (const name of (await readdir(folder)).filter((each) => LFS_NAME.test(each)))
    await cp(join(folder, name), lfsPath(gitFolder, name), { force: false });
}

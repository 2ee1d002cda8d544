import { existsSync } from "node:fs";
import { cp, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "@trestle/protocol/refusal";
import { z } from "zod";
import { STATUS } from "../git/branch-state.ts";
import { exactBytesEnvironment } from "../git/exact-bytes.ts";
import { git } from "../git/git.ts";
import { refreshIndex } from "../git/git-state.ts";
import {
  inBatches,
  joinRaw,
  listRaw,
  named,
  onDisk,
  type RawPath,
  shownPath,
  statAll,
} from "../git/raw-paths.ts";
import { type Checkout, listTree, type Repository } from "../git/trees.ts";
import { readPack, writingApart } from "./objects.ts";

export const ObjectName = z.string().regex(/^([\da-f]{40}|[\da-f]{64})$/);

/** How a worktree differs from its last commit. */
export const Uncommitted = z.object({
  /** The tree of its index. */
  staged: ObjectName,
  /** A tree of only the files that are new or changed, byte for byte. */
  files: ObjectName,
  deleted: z.array(z.string()),
});
export type Uncommitted = z.infer<typeof Uncommitted>;

export interface UncommittedReading extends Uncommitted {
  /** Where git finds each of the two trees. Nothing of them is written to the user's repository. */
  holders: Record<"staged" | "files", Repository>;
}

/** A repository in `scratch` that has no objects yet, and converts no file. */
async function emptyRepository(root: string, scratch: string): Promise<Repository> {
  const { GIT_OBJECT_DIRECTORY: _, ...env } = await exactBytesEnvironment(
    root,
    await mkdtemp(join(scratch, "git-")),
  );
  return { root, env };
}

async function treeOfFiles({ root, env }: Repository, paths: RawPath[]): Promise<string> {
  await git(root, ["update-index", "--add", "-z", "--stdin"], { env, input: joinRaw(paths) });
  return git(root, ["write-tree"], { env });
}

export async function readUncommitted(
  { root, gitFolder }: Checkout,
  scratch: string,
): Promise<UncommittedReading> {
  const entries = await listRaw(root, STATUS);
  const pathsOf = (some: string[]): RawPath[] => some.map((entry) => entry.slice(3));
  const isDeleted = (entry: string): boolean => entry.slice(0, 2).includes("D");
  const present = await statAll(root, pathsOf(entries.filter((entry) => !isDeleted(entry))));
  const folders = [...present].flatMap(([path, stats]) => (stats.isDirectory() ? path : []));
  if (folders.length > 0)
    throw new Refusal(
      "CONFLICT",
      `${named(folders)} is a repository of its own with a change. Commit that first.`,
    );

  const holders = { staged: await writingApart(root, scratch), files: await emptyRepository(root, scratch) };
  const index = join(scratch, "index");
  if (existsSync(join(gitFolder, "index"))) await cp(join(gitFolder, "index"), index);
  return {
    holders,
    staged: await git(root, ["write-tree"], { env: { ...holders.staged.env, GIT_INDEX_FILE: index } }),
    files: await treeOfFiles(holders.files, [...present.keys()]),
    deleted: pathsOf(entries.filter(isDeleted)),
  };
}

/** Tracked files whose edits git has been told to overlook. Like ignored ones, they are local to this machine. */
export async function listOverlooked(root: string): Promise<string[]> {
  const marked = (await listRaw(root, ["ls-files", "-z", "-v"])).flatMap((entry) =>
    /^[a-zS]/.test(entry) ? entry.slice(2) : [],
  );
  return [...(await statAll(root, marked)).keys()].map(shownPath);
}

/** For a new worktree at the same commit. It fails unless the files then read the same as they did. */
export async function writeUncommitted(
  root: string,
  work: Uncommitted,
  pack: string,
  scratch: string,
): Promise<void> {
  const tracked = await listTree({ root }, "HEAD");
  const gone = work.deleted.filter((path) => tracked.has(path));
  await inBatches(gone, (path) => rm(onDisk(root, path), { force: true, recursive: true }));
  const holder = await emptyRepository(root, scratch);
  await readPack(holder, pack, [work.files]);
  await git(root, ["read-tree", work.files], holder);
  await git(root, ["checkout-index", "--all", "--force"], holder);
  await git(root, ["read-tree", "--reset", work.staged]);
  await refreshIndex(root);
  const paths = [...(await listTree(holder, work.files)).keys()];
  if ((await treeOfFiles(await emptyRepository(root, scratch), paths)) !== work.files)
    throw new Refusal(
      "CONFLICT",
      "This machine's disk cannot hold the files as they are. Two names may differ only in case.",
    );
}

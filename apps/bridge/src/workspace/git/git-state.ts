import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { GitOperation } from "@trestle/protocol/review";
import { isSameBranch } from "./branch-renames.ts";
import { git, gitLines } from "./git.ts";
import { foldersAbove, joinRaw, listRaw, onDisk, type RawPath, rawPath } from "./raw-paths.ts";
import { type Head, readHead, resolveCommit } from "./repository.ts";
import {
  blobSizes,
  type Checkout,
  type Entry,
  entryOf,
  type IndexEntry,
  LINK_MODE,
  listIndex,
  SUBMODULE_MODE,
  setEntries,
  subtree,
} from "./trees.ts";

/** A path at which the index differs from `HEAD`. */
interface Staged {
  committed: Entry | null;
  /** None for a removal, and several for a conflict. */
  entries: IndexEntry[];
  /** It was added with `--intent-to-add`. */
  intended: boolean;
}

/** What a worktree holds besides its files: what is staged, and what git is in the middle of. */
export interface GitState extends Head {
  staged: [RawPath, Staged][];
  operation: { refs: Record<string, string>; files: Record<string, string> };
}

const OPERATION_REFS = ["CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD"];
const OPERATION_FILES = ["MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "SQUASH_MSG"];
const OPERATION_FOLDERS = ["rebase-merge", "rebase-apply", "sequencer"];

const existsIn =
  (gitFolder: string) =>
  (name: string): boolean =>
    existsSync(join(gitFolder, name));

async function readOperationRefs({ root, gitFolder }: Checkout): Promise<Record<string, string>> {
  const has = existsIn(gitFolder);
  // With reftable they are no files.
  const names = has("reftable") ? OPERATION_REFS : OPERATION_REFS.filter(has);
  if (names.length === 0) return {};
  const answers = await gitLines(root, ["cat-file", "--batch-check=%(objectname)"], {
    input: names.join("\n"),
  });
  return Object.fromEntries(
    names
      .map((name, index) => [name, answers[index] ?? ""] as const)
      .filter(([, id]) => /^[0-9a-f]+$/.test(id)),
  );
}

export async function operationIn(checkout: Checkout): Promise<GitOperation | null> {
  const has = existsIn(checkout.gitFolder);
  if (has("rebase-apply/applying")) return "am";
  if (has("rebase-merge") || has("rebase-apply")) return "rebase";
  if (has("MERGE_HEAD")) return "merge";
  const refs = await readOperationRefs(checkout);
  if (refs.CHERRY_PICK_HEAD) return "cherry-pick";
  return refs.REVERT_HEAD ? "revert" : null;
}

/** The file in which a rebase remembers its branch, since `HEAD` is detached until it ends. */
export const rebasedBranchFile = (gitFolder: string): string | undefined =>
  ["rebase-merge", "rebase-apply"].map((folder) => join(gitFolder, folder, "head-name")).find(existsSync);

/** Its branch is the one that is checked out, or that is being rebased. */
export async function workingHead({ root, gitFolder }: Checkout): Promise<Head> {
  const file = rebasedBranchFile(gitFolder);
  const rebased = file && /^refs\/heads\/(.+)/.exec(await readFile(file, "utf8").catch(() => ""))?.[1];
  const { head, branch } = await readHead(root);
  return { head, branch: rebased || branch };
}

/** `earlier` may be given if the index has not changed since. */
export async function readGitState(checkout: Checkout, earlier?: GitState): Promise<GitState> {
  const [{ head, branch }, refs, files] = await Promise.all([
    readHead(checkout.root),
    readOperationRefs(checkout),
    readOperationFiles(checkout.gitFolder),
  ]);
  const staged = earlier && earlier.head === head ? earlier.staged : await readStaged(checkout, head);
  return { head, branch, operation: { refs, files }, staged };
}

async function readOperationFiles(gitFolder: string): Promise<Record<string, string>> {
  const paths = OPERATION_FILES.map((name) => join(gitFolder, name)).filter(existsSync);
  for (const folder of OPERATION_FOLDERS.map((name) => join(gitFolder, name)).filter(existsSync))
    for (const entry of await readdir(folder, { withFileTypes: true }))
      if (entry.isFile()) paths.push(join(folder, entry.name));
  const read = async (path: string): Promise<[string, string]> => [
    relative(gitFolder, path),
    await readFile(path, "latin1"),
  ];
  return Object.fromEntries(await Promise.all(paths.map(read)));
}

async function readStaged(checkout: Checkout, head: string | null): Promise<GitState["staged"]> {
  const { folder } = checkout;
  const tree = head ?? (await subtree(checkout, "HEAD", ""));
  const compare = ["diff-index", "--cached", "-z", "--relative", "--no-renames", "--ignore-submodules=none"];
  const fields = await listRaw(folder, [...compare, "--raw", "--ita-visible-in-index", tree, "--"]);
  if (fields.length === 0) return [];
  const [index, added] = await Promise.all([
    listIndex(folder),
    listRaw(folder, [...compare, "--name-only", "--diff-filter=d", "--ita-invisible-in-index", tree, "--"]),
  ]);
  const reallyAdded = new Set(added);
  const staged = new Map<RawPath, Staged>();
  for (let position = 0; position < fields.length; position += 2) {
    const [record = "", path = ""] = fields.slice(position, position + 2);
    const [mode, , blob] = record.slice(1).split(" ");
    staged.set(path, {
      committed: entryOf(mode, blob),
      entries: [],
      intended: !record.endsWith("D") && !reallyAdded.has(path),
    });
  }
  for (const entry of index) staged.get(entry.path)?.entries.push(entry);
  return [...staged];
}

export interface StateReversal {
  before: GitState;
  after: GitState;
  now: GitState;
  /** The paths to take back. Without it, all of them are, and what git was in the middle of too. */
  only?: Set<RawPath>;
  /** The step being taken back was Trestle's own, so a rebase that it aborted or restored may follow. */
  mayMoveHead: boolean;
}

/** Takes back what happened between two states, as far as nothing has built on it. No branch moves. */
export async function reverseGitState(checkout: Checkout, reversal: StateReversal): Promise<void> {
  const { before, only, mayMoveHead } = reversal;
  let { after, now } = reversal;
  if (now.head !== after.head || !(await isSameBranch(checkout.root, after.branch, now.branch))) return;
  if (before.head !== after.head) {
    if (!mayMoveHead || !(await moveHead(checkout.root, before))) return;
    now = await readGitState(checkout);
    after = now;
  }
  const [was, became, is] = [new Map(before.staged), new Map(after.staged), new Map(now.staged)];
  const paths = [...new Set([...was.keys(), ...became.keys()])].filter(
    (path) =>
      (only?.has(path) ?? true) &&
      !isDeepStrictEqual(was.get(path), became.get(path)) &&
      isDeepStrictEqual(is.get(path), became.get(path)),
  );
  await restage(checkout, paths, was, is);
  const isOurs = !only && checkout.prefix === "" && isDeepStrictEqual(now.operation, after.operation);
  if (isOurs && !isDeepStrictEqual(before.operation, now.operation))
    await setOperation(checkout, before.operation, now.operation);
}

async function moveHead(root: string, { head, branch }: GitState): Promise<boolean> {
  const ref = branch && `refs/heads/${branch}`;
  if (!head || (await resolveCommit(root, ref ?? head)) !== head) return false;
  await git(root, ["read-tree", "--reset", head]);
  await git(root, ref ? ["symbolic-ref", "HEAD", ref] : ["update-ref", "--no-deref", "HEAD", head]);
  return true;
}

async function restage(
  { root, folder, prefix, gitFolder }: Checkout,
  paths: RawPath[],
  wanted: Map<RawPath, Staged>,
  current: Map<RawPath, Staged>,
): Promise<void> {
  const blobs = paths.flatMap((path) =>
    (wanted.get(path)?.entries ?? []).flatMap(({ mode, blob }) => (mode === SUBMODULE_MODE ? [] : blob)),
  );
  // No ref holds what was only staged, so git may have collected it.
  const sizes = await blobSizes({ root }, blobs);
  const lost = new Set(blobs.filter((_, index) => Number.isNaN(sizes[index])));
  const entries: Parameters<typeof setEntries>[1] = [];
  const intended: [RawPath, mode: string | undefined][] = [];
  const skipped: RawPath[] = [];
  for (const path of paths) {
    const staged = wanted.get(path);
    const known = staged ?? current.get(path);
    const isUsable = staged && !staged.entries.some(({ blob }) => lost.has(blob));
    const sides = staged?.intended ? [] : isUsable ? staged.entries : [known?.committed ?? []].flat();
    for (const entry of [null, ...sides]) entries.push([rawPath(prefix) + path, entry]);
    if (staged?.intended) intended.push([rawPath(prefix) + path, staged.entries[0]?.mode]);
    if (sides.length === 1 && known?.entries[0]?.tag === "S") skipped.push(path);
  }
  await setEntries({ root }, entries);
  if (skipped.length > 0)
    await git(folder, ["update-index", "--skip-worktree", "-z", "--stdin"], { input: joinRaw(skipped) });
  if (intended.length > 0) await markIntended(gitFolder, intended);
  if (paths.length > 0) await refreshIndex(root);
}

/** Git takes an intended file's mode from the disk, where the file may have changed or gone. So it is shown empty ones. */
async function markIntended(gitFolder: string, files: [RawPath, mode: string | undefined][]): Promise<void> {
  const scratch = await mkdtemp(join(tmpdir(), "trestle-intended-"));
  try {
    for (const [path, mode] of files) {
      await mkdir(onDisk(scratch, foldersAbove(path).at(-1) ?? "."), { recursive: true });
      if (mode === LINK_MODE) await symlink("nowhere", onDisk(scratch, path));
      else await writeFile(onDisk(scratch, path), "", { mode: mode === "100755" ? 0o755 : 0o644 });
    }
    const add = [
      "add",
      "--intent-to-add",
      "--force",
      "--sparse",
      "--pathspec-from-file=-",
      "--pathspec-file-nul",
    ];
    const env = { GIT_DIR: gitFolder, GIT_WORK_TREE: scratch };
    await git(scratch, ["--literal-pathspecs", ...add], { env, input: joinRaw(files.map(([path]) => path)) });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** An entry that was set by hand makes its file look changed until this has run. */
export async function refreshIndex(root: string): Promise<void> {
  await git(root, ["update-index", "-q", "--unmerged", "--ignore-missing", "--refresh"]);
}

async function setOperation(
  { root, gitFolder }: Checkout,
  wanted: GitState["operation"],
  current: GitState["operation"],
): Promise<void> {
  for (const name of [...OPERATION_FILES, ...OPERATION_FOLDERS])
    await rm(join(gitFolder, name), { recursive: true, force: true });
  for (const name of Object.keys(current.refs)) await git(root, ["update-ref", "--no-deref", "-d", name]);
  for (const [name, content] of Object.entries(wanted.files)) {
    await mkdir(dirname(join(gitFolder, name)), { recursive: true });
    await writeFile(join(gitFolder, name), content, "latin1");
  }
  for (const [name, commit] of Object.entries(wanted.refs))
    await git(root, ["update-ref", "--no-deref", name, commit]);
}

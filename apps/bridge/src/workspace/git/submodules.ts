import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { isAncestor } from "./base.ts";
import { git, gitOrNull } from "./git.ts";
import { hasEdits, isFilled, isKnown, listNested } from "./nested.ts";
import { shownPath } from "./raw-paths.ts";
import { resolveCommit } from "./repository.ts";
import { type Checkout, listIndex, SUBMODULE_MODE } from "./trees.ts";
import type { UserGit, UserGitOptions } from "./user-git.ts";

interface Submodule {
  name: string;
  path: string;
  /** The one that the index records. */
  commit: string;
}

export interface SubmoduleSync {
  /** Another checkout of the repository, whose submodules save a download. */
  source: string | null;
  /** Whether to fill the empty ones too. */
  fill: boolean;
  /** The commit that was checked out before. A submodule that is still as that one had it follows. */
  since?: string;
  /** A sandbox has had the files. So nothing is fetched from an address that they name, and no hook runs. */
  isGuarded?: boolean;
}

export interface SyncedSubmodules {
  moved: string[];
  /** What git said of those that it could not fill or move. */
  problems: string[];
}

async function listSubmodules(root: string): Promise<Submodule[]> {
  if (!existsSync(join(root, ".gitmodules"))) return [];
  const settings = await gitOrNull(root, [
    "config",
    "-z",
    "--file=.gitmodules",
    "--get-regexp",
    "^submodule\\..*\\.path$",
  ]);
  const names = new Map(
    [...(settings ?? "").matchAll(/submodule\.(.*)\.path\n([^\0]*)/g)].map(([, name, path]) => [path, name]),
  );
  return (await listIndex(root)).flatMap(({ mode, tag, blob, path }) => {
    const name = mode === SUBMODULE_MODE && tag === "H" && names.get(shownPath(path));
    return name ? { name, path: shownPath(path), commit: blob } : [];
  });
}

/** Those with uncommitted changes of their own, from the folder. */
export async function editedSubmodules({ root, prefix }: Checkout): Promise<string[]> {
  if (!existsSync(join(root, ".gitmodules"))) return [];
  const edited: string[] = [];
  for (const path of await listNested(root))
    if (path.startsWith(prefix) && (await hasEdits(root, path))) edited.push(path.slice(prefix.length));
  return edited;
}

/**
 * Brings submodules to the commits that are recorded for them. One that lags behind would otherwise be rolled back
 * by the next commit. One that has been moved on is somebody's work, and stays.
 */
export async function syncSubmodules(
  userGit: UserGit,
  root: string,
  sync: SubmoduleSync,
): Promise<SyncedSubmodules> {
  const { source, fill, since, isGuarded = userGit.isSandboxed(root) } = sync;
  const options = { skipsHooks: isGuarded };
  const synced: SyncedSubmodules = { moved: [], problems: [] };
  const submodules = await listSubmodules(root);
  const theirsOf = (path: string): string | null =>
    source && source !== root && isFilled(join(source, path)) ? join(source, path) : null;
  // Whoever has filled only some has chosen to leave the others empty.
  const isChoosy = submodules.some(({ path }) => theirsOf(path));
  for (const submodule of submodules) {
    const { path, commit } = submodule;
    const folder = join(root, path);
    const theirs = theirsOf(path);
    if (isFilled(folder) ? !(await isKnown(root, folder)) : isGuarded && !theirs) continue;
    const at = isFilled(folder) ? await resolveCommit(folder, "HEAD") : null;
    if (at === commit) continue;
    if (!at && (!fill || (isChoosy && !theirs && existsSync(join(source ?? "", path))))) continue;
    if (!at && theirs) await cloneFrom(userGit, root, submodule, theirs, options);
    if (isFilled(folder)) await fetchCommit(userGit, folder, commit, theirs);
    if (at && !(await lags(root, submodule, at, since))) continue;
    const update = [
      "--literal-pathspecs",
      "submodule",
      "update",
      ...(isGuarded ? [] : ["--init"]),
      "--",
      path,
    ];
    const updated = await userGit.run(root, update, options);
    if (updated.code !== 0) synced.problems.push(updated.output);
    else if (isFilled(folder)) {
      const inner = await syncSubmodules(userGit, folder, {
        source: theirs,
        fill,
        since: at ?? undefined,
        isGuarded,
      });
      synced.moved.push(path);
      synced.problems.push(...inner.problems);
    }
  }
  return synced;
}

async function lags(root: string, { path, commit }: Submodule, at: string, since?: string): Promise<boolean> {
  const folder = join(root, path);
  if (since && (await gitOrNull(root, ["rev-parse", "--quiet", "--verify", `${since}:${path}`])) === at)
    return true;
  return !(await resolveCommit(folder, commit)) || isAncestor(folder, at, commit);
}

/** Needs no network, and shares the objects by hard links. The clone then has the same remote as the user's. */
async function cloneFrom(
  userGit: UserGit,
  root: string,
  { name, path }: Submodule,
  theirs: string,
  options: UserGitOptions,
): Promise<void> {
  const url = await gitOrNull(theirs, ["config", "remote.origin.url"]);
  if (!url) return;
  const config = [
    "protocol.file.allow=always",
    `submodule.${name}.url=${theirs}`,
    `submodule.${name}.active=true`,
  ];
  await userGit.run(root, ["--literal-pathspecs", "submodule", "update", "--", path], { ...options, config });
  const folder = join(root, path);
  if (!isFilled(folder)) return;
  await gitOrNull(folder, [
    "fetch",
    "--quiet",
    "--prune",
    "--update-shallow",
    theirs,
    "+refs/remotes/origin/*:refs/remotes/origin/*",
  ]);
  await git(folder, ["config", "remote.origin.url", url]);
}

async function fetchCommit(
  userGit: UserGit,
  folder: string,
  commit: string,
  theirs: string | null,
): Promise<void> {
  if (theirs && !(await resolveCommit(folder, commit))) await userGit.fetch(folder, theirs, commit);
  if (!(await resolveCommit(folder, commit))) await userGit.fetch(folder, "origin");
}

/** A submodule and its git folder name each other by relative paths, which break when either has moved. */
export async function relinkSubmodules(root: string): Promise<void> {
  const modules = await git(root, ["rev-parse", "--path-format=absolute", "--git-path", "modules"]);
  for (const { name, path } of await listSubmodules(root)) {
    const [folder, gitFolder] = [join(root, path), join(modules, name)];
    const link = await readFile(join(folder, ".git"), "utf8").catch(() => null);
    if (!link || !existsSync(gitFolder)) continue;
    await writeFile(join(folder, ".git"), `gitdir: ${relative(folder, gitFolder)}\n`);
    await git(root, [
      "config",
      `--file=${join(gitFolder, "config")}`,
      "core.worktree",
      relative(gitFolder, folder),
    ]);
    await relinkSubmodules(folder);
  }
}

import { existsSync } from "node:fs";
import type { Project, ProjectBranches } from "@trestle/protocol/project";
import { GitFailure, git, gitList, gitOrNull } from "./git.ts";

export type FolderKind =
  /** `prefix` leads from the repository's root to the folder. */
  | { kind: "repository"; prefix: string; head: string; current: string | null }
  | { kind: "no-commits" }
  | { kind: "no-repository" };

export interface Branch {
  name: string;
  commit: string;
  remote: boolean;
}

export async function inspectFolder(folder: string): Promise<FolderKind> {
  const prefix = await git(folder, ["rev-parse", "--show-prefix"]).catch((error: unknown) => {
    if (error instanceof GitFailure && error.stderr.includes("not a git repository")) return null;
    throw error;
  });
  if (prefix === null) return { kind: "no-repository" };
  const { head, branch } = await readHead(folder);
  if (head === null) return { kind: "no-commits" };
  // A folder that merely lies inside a repository, such as one for dotfiles, would be missing from a worktree.
  if (prefix && (await gitOrNull(folder, ["cat-file", "-e", `HEAD:${prefix}`])) === null)
    return { kind: "no-commits" };
  return { kind: "repository", prefix, head, current: branch };
}

export function resolveCommit(folder: string, revision: string): Promise<string | null> {
  return gitOrNull(folder, ["rev-parse", "--quiet", "--verify", `${revision}^{commit}`]);
}

export async function currentBranch(folder: string): Promise<string | null> {
  const ref = await gitOrNull(folder, ["symbolic-ref", "--quiet", "HEAD"]);
  return ref?.replace(/^refs\/heads\//, "") ?? null;
}

export interface Head {
  /** Null before the first commit. */
  head: string | null;
  branch: string | null;
}

export async function readHead(folder: string): Promise<Head> {
  // Without the setting, a tag named HEAD would keep git from naming the branch.
  const answer = await gitOrNull(
    folder,
    ["rev-parse", "HEAD^{commit}", "--symbolic-full-name", "HEAD", "--"],
    {
      config: ["core.warnAmbiguousRefs=false"],
    },
  );
  const [head = null, ref = ""] = answer?.split("\n") ?? [];
  return { head, branch: /^refs\/heads\/(.+)/.exec(ref)?.[1] ?? (await currentBranch(folder)) };
}

/** Local branches first, and the most recently changed first within each kind. */
export async function listBranches(folder: string): Promise<Branch[]> {
  const format = "--format=%(objectname) %(refname) %(symref)";
  const lines = await git(folder, [
    "for-each-ref",
    "--sort=-committerdate",
    format,
    "refs/heads",
    "refs/remotes",
  ]);
  const branches = lines.split("\n").flatMap((line): Branch[] => {
    const [commit, ref, alias] = line.split(" ");
    if (!commit || !ref || alias) return [];
    return [{ commit, name: ref.replace(/^refs\/\w+\//, ""), remote: ref.startsWith("refs/remotes/") }];
  });
  return branches.toSorted((a, b) => Number(a.remote) - Number(b.remote));
}

export async function branchesIn({ path, repositories }: Project): Promise<ProjectBranches> {
  if (!existsSync(path)) return { kind: "missing" };
  if (repositories.length > 0) return { kind: "repositories" };
  const folder = await inspectFolder(path);
  if (folder.kind !== "repository") return folder;
  const branches = (await listBranches(path)).map((branch) => branch.name);
  return { kind: "repository", current: folder.current, branches };
}

/** The folders that have the repository checked out, each with its branch. A bare repository is not among them. */
export async function listWorktrees(folder: string): Promise<{ root: string; branch: string | null }[]> {
  const fields = await gitList(folder, ["worktree", "list", "--porcelain", "-z"]);
  const worktrees: { root: string; branch: string | null }[] = [];
  for (const field of fields) {
    const last = worktrees.at(-1);
    if (field.startsWith("worktree "))
      worktrees.push({ root: field.slice("worktree ".length), branch: null });
    else if (field === "bare") worktrees.pop();
    else if (last && field.startsWith("branch refs/heads/"))
      last.branch = field.slice("branch refs/heads/".length);
  }
  return worktrees;
}

export async function worktreeOf(folder: string, branch: string | null): Promise<string | undefined> {
  return (await listWorktrees(folder)).find((worktree) => branch !== null && worktree.branch === branch)
    ?.root;
}

/** The user's own checkout of a project. For a bare repository, that is the one with its default branch. */
export async function ownCheckout(projectPath: string): Promise<string | null> {
  const top = await gitOrNull(projectPath, ["rev-parse", "--show-toplevel"]);
  const root = top ?? (await worktreeOf(projectPath, await currentBranch(projectPath)));
  return root && existsSync(root) ? root : null;
}

export const localNames = (branches: Branch[]): string[] =>
  branches.filter(({ remote }) => !remote).map(({ name }) => name);

/** The git folder that all of a repository's worktrees share. */
export const commonFolder = (folder: string): Promise<string> =>
  git(folder, ["rev-parse", "--path-format=absolute", "--git-common-dir"]);

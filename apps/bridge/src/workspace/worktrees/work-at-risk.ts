import { join } from "node:path";
import type { Sample, WorkAtRisk } from "@trestle/protocol/thread";
import { git, gitList } from "../git/git.ts";
import { hasEdits, listNested } from "../git/nested.ts";
import { currentBranch } from "../git/repository.ts";
import { largeBuildFolders } from "./disk-use.ts";

const SAMPLE_SIZE = 200;

export const sample = (items: string[]): Sample => ({
  total: items.length,
  items: items.slice(0, SAMPLE_SIZE),
});

export const NOTHING_AT_RISK: WorkAtRisk = {
  commits: sample([]),
  edited: sample([]),
  untracked: sample([]),
  ignored: sample([]),
  leftOut: sample([]),
  nestedRepositories: sample([]),
};

export async function findWorkAtRisk(root: string): Promise<WorkAtRisk> {
  const flags = ["--porcelain=v1", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching"];
  const status = await gitList(root, ["status", ...flags, "--ignore-submodules=dirty"]);
  const pathsWhere = (matches: (code: string) => boolean): string[] =>
    status.filter((entry) => matches(entry.slice(0, 2))).map((entry) => entry.slice(3));
  const untracked = pathsWhere((code) => code === "??");
  // Git lists an untracked folder file by file, unless it is a repository.
  const nested = untracked.filter((path) => path.endsWith("/"));
  const submodules = await submodulesWithWork(root);
  const leftOut = await largeBuildFolders(root);
  return {
    commits: sample(await commitsFoundNowhereElse(root)),
    edited: sample(
      pathsWhere((code) => code !== "??" && code !== "!!").filter((path) => !submodules.includes(`${path}/`)),
    ),
    untracked: sample(untracked.filter((path) => !path.endsWith("/"))),
    ignored: sample(pathsWhere((code) => code === "!!").filter((path) => !leftOut.includes(path))),
    leftOut: sample(leftOut),
    nestedRepositories: sample([...nested, ...submodules]),
  };
}

async function commitsFoundNowhereElse(root: string): Promise<string[]> {
  const own = await currentBranch(root);
  const elsewhere = [...(own ? [`--exclude=${own}`] : []), "--branches", "--remotes"];
  return gitList(root, ["log", "-z", "--format=%h %s", "HEAD", "--not", ...elsewhere, "--"]);
}

/** A worktree's submodules keep their history inside that worktree's git folder, and lose it with the worktree. */
async function submodulesWithWork(root: string): Promise<string[]> {
  const withWork: string[] = [];
  const unpushed = ["rev-list", "-1", "HEAD", "--branches", "--not", "--remotes"];
  for (const path of await listNested(root))
    if ((await hasEdits(root, path)) || (await git(join(root, path), unpushed))) withWork.push(`${path}/`);
  return withWork;
}

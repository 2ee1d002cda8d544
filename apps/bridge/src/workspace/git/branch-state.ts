import { existsSync } from "node:fs";
import { join } from "node:path";
import type { BranchState } from "@trestle/protocol/review";
import { findBase, newestOf } from "./base.ts";
import type { Checkout } from "./file-index.ts";
import { git, gitList, gitOrNull } from "./git.ts";
import { currentBranch } from "./repository.ts";

const OPERATIONS: [marker: string, operation: BranchState["operation"]][] = [
  ["rebase-merge", "rebase"],
  ["rebase-apply", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
];

const UNMERGED = /^(U.|.U|AA|DD)/;

export async function readBranchState(
  { root, folder }: Checkout,
  baseBranch: string | null,
): Promise<BranchState> {
  const flags = [
    "--porcelain=v1",
    "-z",
    "--no-renames",
    "--untracked-files=all",
    "--ignore-submodules=dirty",
  ];
  const [branch, base, status, gitFolder] = await Promise.all([
    currentBranch(root),
    findBase(root, baseBranch),
    gitList(folder, ["status", ...flags, "--", "."]),
    git(root, ["rev-parse", "--absolute-git-dir"]),
  ]);
  const remote = await remoteFor(root, branch);
  const count = async (...range: string[]): Promise<number> =>
    Number(await gitOrNull(root, ["rev-list", "--count", ...range, "--"]));
  const newest = base && (await newestOf(root, base)).commit;
  return {
    branch,
    base: base?.name ?? null,
    baseIsLocal: base?.local ?? false,
    ahead: newest ? await count(`${newest}..HEAD`) : 0,
    behind: newest ? await count(`HEAD..${newest}`) : 0,
    uncommitted: status.length,
    operation: OPERATIONS.find(([marker]) => existsSync(join(gitFolder, marker)))?.[1] ?? null,
    conflicts: status.filter((entry) => UNMERGED.test(entry)).map((entry) => entry.slice(3)),
    remote,
    unpushed: remote ? await count("HEAD", "--not", "--remotes") : 0,
    baseUnpushed:
      remote && base?.local ? await count(base.commit, "--not", base.upstream?.commit ?? "--remotes") : 0,
  };
}

/** Where git itself would push the branch, or else the only remote. */
export async function remoteFor(root: string, branch: string | null): Promise<string | null> {
  const remotes = (await git(root, ["remote"])).split("\n").filter(Boolean);
  if (remotes.length <= 1) return remotes[0] ?? null;
  for (const key of [`branch.${branch}.pushRemote`, "remote.pushDefault", `branch.${branch}.remote`]) {
    const configured = await gitOrNull(root, ["config", "--get", key]);
    if (configured && remotes.includes(configured)) return configured;
  }
  return remotes.includes("origin") ? "origin" : null;
}

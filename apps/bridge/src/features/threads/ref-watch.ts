import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../platform/config.ts";
import type { Projects } from "../../records/projects/projects.ts";
import { keysOf, type ThreadView } from "../../records/threads/checkouts.ts";
import type { Threads } from "../../records/threads/threads.ts";
import { fetchBase, findBase } from "../../workspace/git/base.ts";
import { gitOrNull } from "../../workspace/git/git.ts";
import { type Branch, listBranches } from "../../workspace/git/repository.ts";
import type { UserGit } from "../../workspace/git/user-git.ts";
import type { Standings } from "./standings.ts";

const LOOKS_PER_FETCH = 15;

const copiesOf = (name: string | null, branches: Branch[]): Branch[] =>
  branches.filter((branch) => branch.name === name || (branch.remote && branch.name.endsWith(`/${name}`)));

/** Notices what is done to the branches of open threads outside Trestle, with two runs of git for each repository. */
export class RefWatch {
  private readonly seen = new Map<string, string>();
  private looks = 0;

  constructor(
    private readonly config: Config,
    private readonly projects: Projects,
    private readonly standings: Standings,
    private readonly threads: Threads,
    private readonly userGit: UserGit,
  ) {}

  async look(signal: AbortSignal): Promise<void> {
    const mayFetch = this.looks++ % LOOKS_PER_FETCH === 0;
    const open = this.threads
      .list()
      .filter(({ status, branch }) => branch && (status === "active" || status === "exited"));
    for (const project of this.projects.list()) {
      const keys = open.filter(({ projectId }) => projectId === project.id).flatMap(keysOf);
      for (const repository of new Set(keys.map((key) => key.repository))) {
        const own = keys
          .filter((key) => key.repository === repository)
          .map((key) => this.threads.checkout(key));
        await this.lookAt(join(project.path, repository), own, mayFetch, signal);
      }
    }
  }

  private async lookAt(
    path: string,
    threads: ThreadView[],
    mayFetch: boolean,
    signal: AbortSignal,
  ): Promise<void> {
    const worktrees = existsSync(path) && (await gitOrNull(path, ["worktree", "list", "--porcelain"]));
    if (!worktrees) return;
    const branches = await listBranches(path);
    for (const { id, cwd, baseBranch } of threads) {
      if (signal.aborted) return;
      const record = worktrees
        .split("\n\n")
        .filter((each) => `${cwd}/`.startsWith(`${/^worktree (.*)/.exec(each)?.[1]}/`));
      const now = JSON.stringify([record, copiesOf(baseBranch, branches)]);
      if (now !== this.seen.get(id + path)) await this.standings.count(id);
      this.seen.set(id + path, now);
    }
    if (mayFetch) await this.fetchBases(path, threads, branches);
  }

  /** Work that was pushed may land on the remote. The next look sees what this has brought. */
  private async fetchBases(path: string, threads: ThreadView[], branches: Branch[]): Promise<void> {
    const isPushed = ({ pushedCommit, branch }: ThreadView): boolean =>
      pushedCommit !== null || copiesOf(branch, branches).some(({ remote }) => remote);
    for (const name of new Set(
      threads.filter((thread) => !thread.landed && isPushed(thread)).map(({ baseBranch }) => baseBranch),
    )) {
      const base = await findBase(path, name);
      if (base) await fetchBase(this.userGit, path, base, this.config.current.deadlines.git_fetch);
    }
  }
}

import { existsSync } from "node:fs";
import type { Project } from "@trestle/protocol/project";
import type { Thread } from "@trestle/protocol/thread";
import type { Config } from "../../platform/config.ts";
import type { Projects } from "../../records/projects/projects.ts";
import type { Threads } from "../../records/threads/threads.ts";
import { fetchBase, findBase } from "../../workspace/git/base.ts";
import { gitOrNull } from "../../workspace/git/git.ts";
import { type Branch, listBranches } from "../../workspace/git/repository.ts";
import type { UserGit } from "../../workspace/git/user-git.ts";
import type { Standings } from "./standings.ts";

const LOOKS_PER_FETCH = 15;

const copiesOf = (name: string | null, branches: Branch[]): Branch[] =>
  branches.filter((branch) => branch.name === name || (branch.remote && branch.name.endsWith(`/${name}`)));

/** Notices what is done to the branches of open threads outside Trestle, with two runs of git for each project. */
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
      const own = open.filter(({ projectId }) => projectId === project.id);
      const worktrees =
        own.length > 0 &&
        existsSync(project.path) &&
        (await gitOrNull(project.path, ["worktree", "list", "--porcelain"]));
      if (!worktrees) continue;
      const branches = await listBranches(project.path);
      for (const thread of own) {
        if (signal.aborted) return;
        const record = worktrees
          .split("\n\n")
          .filter((each) => `${thread.cwd}/`.startsWith(`${/^worktree (.*)/.exec(each)?.[1]}/`));
        const now = JSON.stringify([record, copiesOf(thread.baseBranch, branches)]);
        if (now !== this.seen.get(thread.id)) await this.standings.count(thread.id);
        this.seen.set(thread.id, now);
      }
      if (mayFetch) await this.fetchBases(project, own, branches);
    }
  }

  /** Work that was pushed may land on the remote. The next look sees what this has brought. */
  private async fetchBases({ path }: Project, threads: Thread[], branches: Branch[]): Promise<void> {
    const isPushed = ({ id, branch }: Thread): boolean =>
      this.threads.internals(id).pushedCommit !== null ||
      copiesOf(branch, branches).some(({ remote }) => remote);
    for (const name of new Set(
      threads.filter((thread) => !thread.landed && isPushed(thread)).map(({ baseBranch }) => baseBranch),
    )) {
      const base = await findBase(path, name);
      if (base) await fetchBase(this.userGit, path, base, this.config.current.deadlines.git_fetch);
    }
  }
}

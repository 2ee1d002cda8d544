import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "@trestle/protocol/project";
import type { PlannedThread } from "@trestle/protocol/thread";
import type { Notice } from "@trestle/protocol/transcript";
import { findBase } from "../git/base.ts";
import { GitFailure } from "../git/git.ts";
import { inspectFolder, resolveCommit } from "../git/repository.ts";
import type { UserGit } from "../git/user-git.ts";
import { MAKER_VARIABLE } from "./intents.ts";
import type { WorktreeMaker } from "./maker.ts";
import { markAsSpare, unmarkSpare } from "./spare-mark.ts";
import type { StartPoint } from "./start-point.ts";

/** A worktree that is made before its thread. It has no branch yet, and no hook has run in it. */
export interface SpareWorktree {
  root: string;
  cwd: string;
  commit: string;
  /** Neither a hook nor a submodule will add to its files. */
  isComplete: boolean;
}

/** Makes worktrees ahead of their threads, and gives each its branch once its thread starts. */
export class SpareWorktrees {
  constructor(
    private readonly maker: WorktreeMaker,
    private readonly userGit: UserGit,
  ) {}

  /** It fetches nothing. Null for a project that is not one repository. */
  async make(project: Project, { id, baseBranch }: PlannedThread): Promise<SpareWorktree | null> {
    const { maker } = this;
    const { path } = project;
    const found = await inspectFolder(path);
    if (found.kind !== "repository" || project.repositories.length > 0) return null;
    const commit = (await findBase(path, baseBranch ?? found.current))?.newest ?? found.head;
    const root = await maker.folderFor(project, id, "thread");
    await maker.perProject.run(project.id, async () => {
      maker.refuseTaken(root);
      maker.intend(project, id, root, null, commit);
      await maker.add(path, root, ["--detach", root, commit], {
        skipsHooks: true,
        env: { [MAKER_VARIABLE]: id },
      });
    });
    const cwd = join(root, found.prefix.replace(/\/$/, ""));
    await markAsSpare(root);
    const hooks = await Promise.all(
      [path, root].map((folder) => this.userGit.findHook(folder, "post-checkout")),
    );
    return { root, cwd, commit, isComplete: !hooks.some(Boolean) && !existsSync(join(root, ".gitmodules")) };
  }

  /** The user's own git may have removed it. */
  isIntact({ root }: SpareWorktree): boolean {
    return existsSync(join(root, ".git"));
  }

  async adopt(
    project: Project,
    threadId: string,
    spare: SpareWorktree,
    { name, commit }: StartPoint,
  ): Promise<Notice[]> {
    this.maker.intend(project, threadId, spare.root, name, commit);
    const [head] = await Promise.all([resolveCommit(spare.root, "HEAD"), unmarkSpare(spare.root)]);
    // A switch would write the index anew, and the first checkpoint would then have to read every file again.
    const steps =
      head === commit
        ? [
            ["branch", "--no-track", name, commit],
            ["symbolic-ref", "HEAD", `refs/heads/${name}`],
          ]
        : [["switch", "--quiet", "--no-track", "--create", name, commit]];
    const options = { skipsHooks: true, env: { [MAKER_VARIABLE]: threadId } };
    for (const args of steps) {
      const { code, output } = await this.userGit.run(spare.root, args, options);
      if (code !== 0) throw new GitFailure("worktree", output);
    }
    return [];
  }
}

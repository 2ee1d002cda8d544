import { existsSync } from "node:fs";
import { mkdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import type { Project } from "@trestle/protocol/project";
import { Refusal } from "@trestle/protocol/refusal";
import type { Notice } from "@trestle/protocol/transcript";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import { slug } from "../git/branch-names.ts";
import { GitFailure, git } from "../git/git.ts";
import { provideHooks } from "../git/hooks.ts";
import { ownCheckout, resolveCommit } from "../git/repository.ts";
import { syncSubmodules } from "../git/submodules.ts";
import type { UserGit, UserGitOptions } from "../git/user-git.ts";
import { folderMark, MAKER_VARIABLE, type WorktreeIntents } from "./intents.ts";
import type { StartPoint } from "./start-point.ts";

const hookFailure = (detail: string): Notice => ({
  level: "warning",
  text: "The post-checkout hook failed in the new worktree.",
  detail,
});

/** Makes one worktree as the user's own git would, and takes it back if its thread is never stored. */
export class WorktreeMaker {
  /** Choosing a branch's name and making it must not interleave. */
  readonly perProject = new KeyedQueue();

  constructor(
    private readonly folder: string,
    readonly intents: WorktreeIntents,
    private readonly userGit: UserGit,
  ) {}

  /** Removes the worktree that was made for a thread, unless the thread was stored. */
  takeBack(projectId: string, threadId: string): Promise<void> {
    return this.perProject.run(projectId, () => this.intents.takeBack(threadId));
  }

  async folderFor({ name }: Project, threadId: string, title: string): Promise<string> {
    const parent = join(this.folder, slug(name));
    await mkdir(parent, { recursive: true });
    return join(await realpath(parent), slug(title) + folderMark(threadId));
  }

  async make(
    project: Project,
    threadId: string,
    root: string,
    start: StartPoint,
    skipsHooks: boolean,
  ): Promise<Notice[]> {
    const { name, commit, reused, tracks } = start;
    this.refuseTaken(root);
    this.intend(project, threadId, root, reused ? null : name, commit);
    // For a branch that exists, the commit is its own tip or a newer one of its remote's copy.
    const args = ["--no-track", reused ? "-B" : "-b", name, root, commit];
    const notices = await this.add(project.path, root, args, {
      skipsHooks,
      env: { [MAKER_VARIABLE]: threadId },
    });
    if (tracks) {
      await git(root, ["config", `branch.${name}.remote`, tracks]);
      await git(root, ["config", `branch.${name}.merge`, `refs/heads/${name}`]);
    }
    return notices;
  }

  refuseTaken(root: string): void {
    if (existsSync(root)) throw new Refusal("CONFLICT", `${root} is in the way. Start the thread again.`);
  }

  intend(
    project: Project,
    threadId: string,
    root: string,
    newBranch: string | null,
    startCommit: string,
  ): void {
    this.intents.record({
      threadId,
      projectId: project.id,
      repository: project.path,
      root,
      newBranch,
      startCommit,
    });
  }

  async add(repository: string, root: string, args: string[], options: UserGitOptions): Promise<Notice[]> {
    const { code, output } = await this.userGit.run(
      repository,
      ["worktree", "add", "--quiet", ...args],
      options,
    );
    if (code === 0) return [];
    // Git removes a worktree that it could not fill, and keeps one whose hook has failed.
    if (code === null || !existsSync(join(root, ".git"))) throw new GitFailure("worktree", output);
    return [hookFailure(output)];
  }

  /** Adds what `git worktree add` leaves out, and the user's own checkout has. */
  async furnish({ path }: Project, root: string, isGuarded: boolean): Promise<Notice[]> {
    const source = await ownCheckout(path);
    await provideHooks(root, source);
    const { problems } = await syncSubmodules(this.userGit, root, { source, fill: true, isGuarded });
    const text = 'A submodule could not be filled. "git submodule update --init" tries again.';
    return problems.length > 0 ? [{ level: "warning", text, detail: problems.join("\n") }] : [];
  }

  /** For a worktree that was made without hooks: a spare one, or one that was made before its sandbox. */
  async runPostCheckout(root: string): Promise<Notice[]> {
    const head = (await this.userGit.findHook(root, "post-checkout")) && (await resolveCommit(root, "HEAD"));
    if (!head) return [];
    const hook = ["hook", "run", "post-checkout", "--", "0".repeat(head.length), head, "1"];
    const { code, output } = await this.userGit.run(root, hook);
    return code === 0 ? [] : [hookFailure(output)];
  }
}

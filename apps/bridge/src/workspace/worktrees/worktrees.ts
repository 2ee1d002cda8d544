import { existsSync } from "node:fs";
import { mkdir, realpath, rename } from "node:fs/promises";
import { join } from "node:path";
import { LIMITS } from "@trestle/protocol/limits";
import type { Project } from "@trestle/protocol/project";
import { Refusal } from "@trestle/protocol/refusal";
import type { PlannedThread, Thread } from "@trestle/protocol/thread";
import type { Notice } from "@trestle/protocol/transcript";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Config } from "../../platform/config.ts";
import { UNTOUCHED } from "../../records/threads/checkouts.ts";
import type { ThreadInternals } from "../../records/threads/store.ts";
import { refuseMissing } from "../checkouts.ts";
import { findBase } from "../git/base.ts";
import { slug, uniqueBranch } from "../git/branch-names.ts";
import { requireRepositories } from "../git/folder-of-repositories.ts";
import { GitFailure, git, gitOrNull } from "../git/git.ts";
import { provideHooks } from "../git/hooks.ts";
import { inspectFolder, listBranches, localNames, ownCheckout, resolveCommit } from "../git/repository.ts";
import { syncSubmodules } from "../git/submodules.ts";
import type { UserGit, UserGitOptions } from "../git/user-git.ts";
import { folderMark, MAKER_VARIABLE, type WorktreeIntents } from "./intents.ts";
import { savedRef, unpackSaved } from "./saved-work.ts";
import { markAsSpare, unmarkSpare } from "./spare-mark.ts";
import { findStartPoint, freshen, type StartPoint, type ThreadRequest } from "./start-point.ts";

export interface Workplace
  extends Pick<Thread, "cwd" | "branch" | "baseBranch" | "repositories">,
    Pick<ThreadInternals, "worktreeRoot" | "madeBranch" | "forkCommit" | "checkouts"> {
  /** Whatever is not as the user asked or would expect. */
  notices: Notice[];
}

/** A worktree that is made before its thread. It has no branch yet, and no hook has run in it. */
export interface SpareWorktree {
  root: string;
  cwd: string;
  commit: string;
  /** Neither a hook nor a submodule will add to its files. */
  isComplete: boolean;
}

const WHY_NO_WORKTREE = {
  "no-repository": "This folder is not a git repository",
  "no-commits": "Nothing in this folder has been committed yet",
};

const hookFailure = (detail: string): Notice => ({
  level: "warning",
  text: "The post-checkout hook failed in the new worktree.",
  detail,
});

/** Makes threads' worktrees as the user's own git would. */
export class Worktrees {
  // Choosing a branch's name and making it must not interleave.
  private readonly perProject = new KeyedQueue();
  private readonly severalPerProject = new KeyedQueue();

  constructor(
    private readonly folder: string,
    readonly intents: WorktreeIntents,
    private readonly config: Config,
    private readonly userGit: UserGit,
  ) {}

  /** Removes the worktree that was made for a thread, unless the thread was stored. */
  takeBack(projectId: string, threadId: string): Promise<void> {
    return this.perProject.run(projectId, () => this.intents.takeBack(threadId));
  }

  /** It fetches nothing. Null for a project that is not one repository. */
  async makeSpare(project: Project, { id, baseBranch }: PlannedThread): Promise<SpareWorktree | null> {
    const { path } = project;
    const found = await inspectFolder(path);
    if (found.kind !== "repository" || project.repositories.length > 0) return null;
    const commit = (await findBase(path, baseBranch ?? found.current))?.newest ?? found.head;
    const root = await this.folderFor(project, id, "thread");
    await this.perProject.run(project.id, async () => {
      this.refuseTaken(root);
      this.intend(project, id, root, null, commit);
      await this.add(path, root, ["--detach", root, commit], {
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

  async create(
    project: Project,
    request: ThreadRequest,
    title: string,
    spare?: SpareWorktree,
  ): Promise<Workplace> {
    refuseMissing(project);
    if (project.repositories.length > 0) return this.createSeveral(project, request, title);
    return { ...(await this.createOne(project, request, title, "", spare)), repositories: [], checkouts: {} };
  }

  /** One folder with a worktree of each repository, all on branches of one name. */
  private async createSeveral(project: Project, request: ThreadRequest, title: string): Promise<Workplace> {
    if (request.fromBranch || request.startAt)
      throw new Refusal(
        "BAD_REQUEST",
        "A thread of several repositories cannot go on with a branch that exists.",
      );
    const repositories = await requireRepositories(project.path, project.repositories);
    return this.severalPerProject.run(project.id, async () => {
      const sources = repositories.map((repository) => ({
        ...project,
        repository,
        path: join(project.path, repository),
      }));
      const branches = await Promise.all(sources.map(({ path }) => listBranches(path)));
      const has = (position: number): boolean =>
        branches[position]?.some(({ name }) => name === request.baseBranch) ?? false;
      if (request.baseBranch && !sources.some((_, position) => has(position)))
        throw new Refusal(
          "NOT_FOUND",
          `No repository of ${project.name} has a branch "${request.baseBranch}".`,
        );
      const taken = localNames(branches.flat());
      const branch =
        request.branch && !request.taskKey
          ? request.branch
          : uniqueBranch(request.branch ?? `trestle/${slug(title)}`, taken);
      const checkouts: Workplace["checkouts"] = {};
      const notices: Notice[] = [];
      for (const [position, { repository, ...source }] of sources.entries()) {
        const own = { ...request, branch, baseBranch: has(position) ? request.baseBranch : undefined };
        const {
          cwd: _,
          worktreeRoot: __,
          notices: told,
          ...record
        } = await this.createOne(source, own, title, repository);
        checkouts[repository] = { ...UNTOUCHED, ...record };
        notices.push(...told.map((notice) => ({ ...notice, text: `${repository}: ${notice.text}` })));
      }
      const worktreeRoot = request.worktree ? await this.folderFor(project, request.id, title) : null;
      const { branch: first = null, baseBranch = null } = checkouts[repositories[0] ?? ""] ?? {};
      const cwd = worktreeRoot ?? project.path;
      return {
        cwd,
        worktreeRoot,
        repositories,
        checkouts,
        notices,
        branch: first,
        baseBranch,
        madeBranch: null,
        forkCommit: null,
      };
    });
  }

  private async folderFor({ name }: Project, threadId: string, title: string): Promise<string> {
    const parent = join(this.folder, slug(name));
    await mkdir(parent, { recursive: true });
    return join(await realpath(parent), slug(title) + folderMark(threadId));
  }

  private async createOne(
    project: Project,
    request: ThreadRequest,
    title: string,
    repository: string,
    spare?: SpareWorktree,
  ): Promise<Omit<Workplace, "repositories" | "checkouts">> {
    const { path } = project;
    const found = await inspectFolder(path);
    const inPlace = {
      cwd: path,
      branch: null,
      baseBranch: null,
      worktreeRoot: null,
      madeBranch: null,
      forkCommit: null,
    };
    if (request.fromBranch && !(request.worktree && found.kind === "repository"))
      throw new Refusal("BAD_REQUEST", "Only a thread with a worktree can go on with another branch.");
    if (request.mode === "sandboxed" && found.kind !== "repository")
      throw new Refusal(
        "PRECONDITION_FAILED",
        `${WHY_NO_WORKTREE[found.kind]}, and Sandboxed needs a worktree.`,
      );
    if (found.kind !== "repository") {
      const text = `${WHY_NO_WORKTREE[found.kind]}, so the thread runs in the folder itself, with no worktree.`;
      return { ...inPlace, notices: request.worktree ? [{ level: "info", text }] : [] };
    }
    if (!request.worktree) {
      if ((await git(path, ["rev-parse", "--is-inside-work-tree"])) !== "true")
        throw new Refusal(
          "CONFLICT",
          `${path} is a bare repository, with no files to work on. Use a worktree.`,
        );
      return { ...inPlace, branch: found.current, forkCommit: found.head, notices: [] };
    }

    const baseBranch = request.baseBranch ?? found.current;
    const wanted = request.startAt ? [] : [baseBranch ?? [], request.fromBranch ?? []].flat();
    const stale = await freshen(this.userGit, path, wanted, this.config.current.deadlines.git_fetch);
    const isSandboxed = request.mode === "sandboxed";
    const { root, start, hooks } = await this.perProject.run(project.id, async () => {
      const start = await findStartPoint(project, request, title, { baseName: baseBranch, head: found.head });
      if (spare)
        return { root: spare.root, start, hooks: await this.adopt(project, request.id, spare, start) };
      const root = join(await this.folderFor(project, request.id, title), repository);
      return { root, start, hooks: await this.make(project, request.id, root, start, isSandboxed) };
    });
    const cwd = join(root, found.prefix.replace(/\/$/, ""));
    await mkdir(cwd, { recursive: true });
    const notices = [
      ...stale,
      ...start.notices,
      ...hooks,
      ...(await this.furnish(project, root, isSandboxed)),
      ...(spare && !isSandboxed ? await this.runPostCheckout(root) : []),
    ];
    const { name: branch, reused, forkCommit } = start;
    return {
      cwd,
      branch,
      baseBranch,
      worktreeRoot: root,
      madeBranch: reused ? null : branch,
      forkCommit,
      notices,
    };
  }

  /** Makes a worktree again that is on no shelf, from its saved ref or else its branch. */
  async recreate(project: Project, thread: Thread, root: string): Promise<Notice[]> {
    refuseMissing(project);
    const { path } = project;
    const name = thread.branch ?? slug(thread.title);
    const saved = thread.status === "destroyed" ? await resolveCommit(path, savedRef(thread.id)) : null;
    if (saved === null && (await resolveCommit(path, `refs/heads/${name}`)) === null) {
      throw new Refusal(
        "NOT_FOUND",
        `The branch ${name} is gone, and a destroyed thread's work is kept for only ${LIMITS.destroyedDays} days. Start a new thread.`,
      );
    }
    // What a failed removal left behind is not ours to delete.
    if (existsSync(root)) await rename(root, `${root}-leftover-${Date.now()}`);
    const isSandboxed = thread.mode === "sandboxed";
    const notices = await this.perProject.run(project.id, async () => {
      if (saved === null) return this.add(path, root, ["--force", root, name], { skipsHooks: isSandboxed });
      const branch = uniqueBranch(name, localNames(await listBranches(path)));
      await git(path, [
        "worktree",
        "add",
        "--quiet",
        "--force",
        "--no-checkout",
        "--no-track",
        "-b",
        branch,
        root,
        `${saved}^1`,
      ]);
      await unpackSaved(root, saved).catch(async (error: unknown) => {
        await gitOrNull(path, ["worktree", "remove", "--force", root]);
        await gitOrNull(path, ["branch", "--delete", "--force", "--", branch]);
        throw error;
      });
      return [];
    });
    return [...notices, ...(await this.furnish(project, root, isSandboxed))];
  }

  /** For a worktree that was made without hooks: a spare one, or one that was made before its sandbox. */
  async runPostCheckout(root: string): Promise<Notice[]> {
    const head = (await this.userGit.findHook(root, "post-checkout")) && (await resolveCommit(root, "HEAD"));
    if (!head) return [];
    const hook = ["hook", "run", "post-checkout", "--", "0".repeat(head.length), head, "1"];
    const { code, output } = await this.userGit.run(root, hook);
    return code === 0 ? [] : [hookFailure(output)];
  }

  private async make(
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

  private async adopt(
    project: Project,
    threadId: string,
    spare: SpareWorktree,
    { name, commit }: StartPoint,
  ): Promise<Notice[]> {
    this.intend(project, threadId, spare.root, name, commit);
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

  private refuseTaken(root: string): void {
    if (existsSync(root)) throw new Refusal("CONFLICT", `${root} is in the way. Start the thread again.`);
  }

  private intend(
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

  private async add(
    repository: string,
    root: string,
    args: string[],
    options: UserGitOptions,
  ): Promise<Notice[]> {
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
  private async furnish({ path }: Project, root: string, isGuarded: boolean): Promise<Notice[]> {
    const source = await ownCheckout(path);
    await provideHooks(root, source);
    const { problems } = await syncSubmodules(this.userGit, root, { source, fill: true, isGuarded });
    const text = 'A submodule could not be filled. "git submodule update --init" tries again.';
    return problems.length > 0 ? [{ level: "warning", text, detail: problems.join("\n") }] : [];
  }
}

import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { join } from "node:path";
import { LIMITS } from "@trestle/protocol/limits";
import type { Project } from "@trestle/protocol/project";
import { Refusal } from "@trestle/protocol/refusal";
import type { Thread } from "@trestle/protocol/thread";
import type { Notice } from "@trestle/protocol/transcript";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Config } from "../../platform/config.ts";
import { UNTOUCHED } from "../../records/threads/checkouts.ts";
import type { ThreadInternals } from "../../records/threads/store.ts";
import { refuseMissing } from "../checkouts.ts";
import { slug, uniqueBranch } from "../git/branch-names.ts";
import { requireRepositories } from "../git/folder-of-repositories.ts";
import { git, gitOrNull } from "../git/git.ts";
import { inspectFolder, listBranches, localNames, resolveCommit } from "../git/repository.ts";
import type { UserGit } from "../git/user-git.ts";
import type { WorktreeMaker } from "./maker.ts";
import { savedRef, unpackSaved } from "./saved-work.ts";
import type { SpareWorktree, SpareWorktrees } from "./spares.ts";
import { findStartPoint, freshen, type ThreadRequest } from "./start-point.ts";

export interface Workplace
  extends Pick<Thread, "cwd" | "branch" | "baseBranch" | "repositories">,
    Pick<ThreadInternals, "worktreeRoot" | "madeBranch" | "forkCommit" | "checkouts"> {
  /** Whatever is not as the user asked or would expect. */
  notices: Notice[];
}

const WHY_NO_WORKTREE = {
  "no-repository": "This folder is not a git repository",
  "no-commits": "Nothing in this folder has been committed yet",
};

/** Gives a thread its place to work: a worktree of each repository, or the project's own folder. */
export class Worktrees {
  private readonly severalPerProject = new KeyedQueue();

  constructor(
    private readonly config: Config,
    readonly maker: WorktreeMaker,
    private readonly spares: SpareWorktrees,
    private readonly userGit: UserGit,
  ) {}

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
      const worktreeRoot = request.worktree ? await this.maker.folderFor(project, request.id, title) : null;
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
    const { root, start, hooks } = await this.maker.perProject.run(project.id, async () => {
      const start = await findStartPoint(project, request, title, { baseName: baseBranch, head: found.head });
      if (spare)
        return { root: spare.root, start, hooks: await this.spares.adopt(project, request.id, spare, start) };
      const root = join(await this.maker.folderFor(project, request.id, title), repository);
      return { root, start, hooks: await this.maker.make(project, request.id, root, start, isSandboxed) };
    });
    const cwd = join(root, found.prefix.replace(/\/$/, ""));
    await mkdir(cwd, { recursive: true });
    const notices = [
      ...stale,
      ...start.notices,
      ...hooks,
      ...(await this.maker.furnish(project, root, isSandboxed)),
      ...(spare && !isSandboxed ? await this.maker.runPostCheckout(root) : []),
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
    const notices = await this.maker.perProject.run(project.id, async () => {
      if (saved === null)
        return this.maker.add(path, root, ["--force", root, name], { skipsHooks: isSandboxed });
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
    return [...notices, ...(await this.maker.furnish(project, root, isSandboxed))];
  }
}

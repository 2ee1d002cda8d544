import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { isAtWork } from "@trestle/protocol/activity";
import type { Project } from "@trestle/protocol/project";
import { Refusal } from "@trestle/protocol/refusal";
import type { Thread } from "@trestle/protocol/thread";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { Database } from "../../platform/database.ts";
import { resolveFolder } from "../../platform/folders.ts";
import type { Projects } from "../../records/projects/projects.ts";
import { keysOf } from "../../records/threads/checkouts.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import { git } from "../../workspace/git/git.ts";
import { inspectFolder, listWorktrees, resolveCommit } from "../../workspace/git/repository.ts";
import { relinkSubmodules } from "../../workspace/git/submodules.ts";
import { savedRef } from "../../workspace/worktrees/saved-work.ts";
import { Shelf } from "../../workspace/worktrees/shelf.ts";

/** Follows a project's folder to where the user has moved it. */
export class ProjectMover {
  constructor(
    private readonly checkouts: Checkouts,
    private readonly conversations: Conversations,
    private readonly database: Database,
    private readonly projects: Projects,
    private readonly threads: Threads,
  ) {}

  async move(projectId: string, to: string): Promise<Project> {
    const { checkouts, projects, threads } = this;
    const { path: from } = projects.require(projectId);
    const path = await resolveFolder(to);
    const own = threads.list().filter((thread) => thread.projectId === projectId);
    const inPlace = own.filter(({ worktree }) => !worktree);
    const busy = inPlace.find(isAtWork);
    if (busy) throw new Refusal("CONFLICT", `"${busy.title}" is at work in the old folder. Stop it first.`);
    const repairs: [source: string, roots: string[]][] = [];
    for (const repository of new Set(own.flatMap(keysOf).map((key) => key.repository)))
      repairs.push([join(path, repository), await this.worktreesKnownAt(path, repository, own)]);
    const roots = repairs.flatMap(([, each]) => each);
    this.database.transaction(() => {
      projects.setPath(projectId, path);
      for (const { id } of inPlace) threads.update(id, { cwd: path });
    });
    for (const [source, each] of repairs)
      if (each.length > 0) await git(source, ["worktree", "repair", ...each]);
    for (const root of roots) await relinkSubmodules(root);
    for (const folder of [from, ...roots]) await checkouts.forget(folder);
    if (inPlace.length > 0) this.conversations.stopIdleAgents();
    for (const { id } of own) checkouts.changes.notify(id);
    return projects.require(projectId);
  }

  /** Another clone of the same code is refused, since it has none of the threads' branches or saved work. */
  private async worktreesKnownAt(folder: string, repository: string, own: Thread[]): Promise<string[]> {
    const path = join(folder, repository);
    const found = await inspectFolder(path);
    const listed = found.kind === "repository" ? (await listWorktrees(path)).map(({ root }) => root) : [];
    const roots: string[] = [];
    for (const key of own.flatMap(keysOf).filter((each) => each.repository === repository)) {
      const { id, title, cwd, worktreeRoot: root } = this.threads.checkout(key);
      const threadFolder = this.threads.internals(id).worktreeRoot;
      const isShelved = threadFolder !== null && new Shelf(id, threadFolder, repository).holdsFiles;
      if (!root || !(isShelved || existsSync(root))) continue;
      const isKnown =
        found.kind === "repository" &&
        (isShelved ? await resolveCommit(path, savedRef(id)) : listed.includes(root));
      if (!isKnown)
        throw new Refusal(
          "CONFLICT",
          `${path} is not the repository that holds the work of "${title}". Choose the folder that was moved.`,
        );
      if (resolve(root, found.prefix) !== cwd)
        throw new Refusal(
          "CONFLICT",
          `This project is the folder "${relative(root, cwd) || "."}" of its repository. Choose that one.`,
        );
      if (!isShelved) roots.push(root);
    }
    return roots;
  }
}

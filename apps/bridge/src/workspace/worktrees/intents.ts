import { rm, rmdir } from "node:fs/promises";
import { dirname } from "node:path";
import { endProcesses } from "@trestle/system/process-table";
import type { Database } from "../../platform/database.ts";
import { gitOrNull } from "../git/git.ts";
import { isSpareWithWork } from "./spare-mark.ts";

/** In the environment of the git that makes a worktree, which outlives a bridge that is killed. */
export const MAKER_VARIABLE = "TRESTLE_WORKTREE_FOR";
const GRACE_MS = 2000;

export interface WorktreeIntent {
  threadId: string;
  projectId: string;
  repository: string;
  root: string;
  /** Null for a branch that was there before. */
  newBranch: string | null;
  startCommit: string;
}

const SELECT = `SELECT thread_id AS threadId, project_id AS projectId, repository, root, new_branch AS newBranch,
  start_commit AS startCommit FROM worktree_intents`;

/** The end of the name of a thread's folder. */
export const folderMark = (threadId: string): string => `-${threadId.slice(-8)}`;

/** Removes the folders that held one of a thread's several worktrees, as far as they are empty. */
export async function removeEmptyFolders(root: string, threadId: string): Promise<void> {
  for (let folder = dirname(root); folder.includes(folderMark(threadId)); folder = dirname(folder))
    await rmdir(folder).catch(() => {});
}

/** A worktree is on record before git makes it, so that one whose thread was never stored can be taken back. */
export class WorktreeIntents {
  constructor(private readonly database: Database) {}

  list(): WorktreeIntent[] {
    return this.database.all(SELECT);
  }

  rootsOf(threadId: string): string[] {
    return this.list().flatMap((intent) => (intent.threadId === threadId ? intent.root : []));
  }

  record(intent: WorktreeIntent): void {
    this.database.run(
      "INSERT OR REPLACE INTO worktree_intents VALUES (:threadId, :projectId, :repository, :root, :newBranch, :startCommit)",
      intent,
    );
  }

  /** Call it in the transaction that stores the thread. */
  fulfil(threadId: string): void {
    this.database.run("DELETE FROM worktree_intents WHERE thread_id = ?", threadId);
  }

  /** No agent has had a prompt in such a worktree. One that the user has found and worked in is left to them. */
  async takeBack(threadId: string): Promise<void> {
    const intents = this.database.all<WorktreeIntent>(`${SELECT} WHERE thread_id = ?`, threadId);
    if (intents.length === 0) return;
    await endProcesses(({ environment }) => environment.includes(`${MAKER_VARIABLE}=${threadId}`), GRACE_MS);
    for (const { repository, root, newBranch, startCommit } of intents) {
      if (await isSpareWithWork(root, startCommit)) continue;
      await rm(root, { recursive: true, force: true });
      // Twice, since git locks a worktree while it makes it.
      await gitOrNull(repository, ["worktree", "remove", "--force", "--force", root]);
      if (newBranch)
        await gitOrNull(repository, ["update-ref", "-d", `refs/heads/${newBranch}`, startCommit]);
      await removeEmptyFolders(root, threadId);
    }
    this.fulfil(threadId);
  }
}

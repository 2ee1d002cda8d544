import type { QueueOptions } from "@trestle/protocol/landing-queue";
import type { ContextUsage, Thread } from "@trestle/protocol/thread";
import type { Database } from "../../platform/database.ts";

/** A thread's files as the owner saw them in Changes, and the base that they were compared with. Both are trees. */
export interface Look {
  tree: string;
  base: string;
}

/** What the landing queue needs to go on with a thread, after a restart too. */
export interface LandingPlan extends QueueOptions {
  /** The files that the user has let through, with whatever of the base has been merged in since. */
  approved: Look;
  /** The project had a check when the thread was queued, so it must not land without one. */
  needsCheck: boolean;
  /** The last turn that had ended then. */
  afterTurn: number;
  /** What the user has been told about ignored files that it may rely on. */
  ignoredFiles?: string;
  /** Its files have changed during a check. */
  wasUnsteady?: boolean;
  /** The tree that the merge which is being made should give, so that it is not taken for the agent's work. */
  merging?: string;
  /** The files that wait for a look. */
  unseen?: Look;
  /** The last commit on which the check failed. */
  failedAt?: string;
  /** The commit that the base is being moved to, with the thread's own and the base's at that time. */
  moving?: { result: string; head: string; fork: string };
}

/** What the bridge knows about a thread beyond what clients see. */
export interface ThreadInternals {
  /** `cwd` is this folder, or one inside it when the project is part of a larger repository. */
  worktreeRoot: string | null;
  /** The branch that was made for it. Any other that it works on is somebody's own, and outlasts it. */
  madeBranch: string | null;
  /** The commit of its base that it started from, or last took in. */
  forkCommit: string | null;
  /** The last commit at which it was seen to be ahead of its base. */
  workCommit: string | null;
  /** The last commit that Trestle pushed. A shallow clone, or a push to a fork, keeps no ref for it. */
  pushedCommit: string | null;
  /** The title that its branch is named after. Null once the branch no longer follows the title. */
  branchTitle: string | null;
  /** The thread whose agent's conversation its own is to be forked from, and how many turns that had. */
  forkOf: { threadId: string; turn: number } | null;
  /** What its agent is told with the next message, such as that a turn was undone. */
  news: string;
  /** The agent's own name for the conversation, by which it resumes. */
  agentConversation: string | null;
  /** Its agent has asked for the user, in a view of its own. */
  calling: boolean;
  /** Someone chose its title, so the agent's own is not taken. */
  named: boolean;
  usage: ContextUsage | null;
  /** `since` is the look that newer changes are compared with, and `latest` the one that will take its place. */
  looks: { since: Look; latest: Look } | null;
  /** For a thread of several repositories, what differs between them. Its own fields then sum these up. */
  checkouts: Record<string, CheckoutRecord>;
  /** A turn has ended, or fixing has begun, and the check has not followed that yet. */
  checkDue: boolean;
  landingPlan: LandingPlan | null;
}

/** What is stored of each of a thread's checkouts. */
export type CheckoutRecord = Pick<
  Thread,
  "branch" | "baseBranch" | "landed" | "changedFiles" | "additions" | "deletions" | "pull"
> &
  Pick<ThreadInternals, "madeBranch" | "forkCommit" | "workCommit" | "pushedCommit" | "looks">;

type Flags = "worktree" | "unread" | "plan" | "waitsForSetup" | "landed" | "freed" | "pinned";
type Json = "turn" | "options" | "usageLimit" | "pull" | "preview" | "repositories" | "fixing" | "landing";
type Row = Omit<Thread, Flags | Json> & Record<Flags, number> & Record<Json, string | null>;
type InternalFlags = "calling" | "named" | "checkDue";
type InternalJson = "usage" | "forkOf" | "looks" | "checkouts" | "landingPlan";
type InternalsRow = Omit<ThreadInternals, InternalFlags | InternalJson> &
  Record<InternalFlags, number> &
  Record<InternalJson, string | null>;

type FromGit = "landed" | "freed" | "changedFiles" | "additions" | "deletions" | "pull";

export type ThreadChange = Partial<
  Omit<Thread, "id" | "projectId" | "worktree" | "createdAt"> & ThreadInternals
>;

const SELECT = `
  SELECT id, project_id AS projectId, title, provider, kind, branch, base_branch AS baseBranch, cwd, repositories,
    worktree_root IS NOT NULL AS worktree, status, activity, attention, turn, halt, unread, mode, plan, model, effort,
    setup, setup_problem AS setupProblem, waits_for_setup AS waitsForSetup, port, preview, options, usage_limit AS usageLimit,
    landed, freed, changed_files AS changedFiles, additions, deletions, pull, pinned, snoozed_until AS snoozedUntil,
    "check", fixing, landing, attempt_id AS attemptId, task_key AS taskKey, created_at AS createdAt, updated_at AS updatedAt
  FROM threads WHERE project_id IN (SELECT id FROM projects WHERE NOT removed)`;

const fromJson = <Value>(text: string | null): Value => JSON.parse(text ?? "null") as Value;

function toThread(row: Row): Thread {
  return {
    ...row,
    turn: fromJson(row.turn),
    options: fromJson(row.options),
    usageLimit: fromJson(row.usageLimit),
    pull: fromJson(row.pull),
    repositories: fromJson(row.repositories),
    preview: fromJson(row.preview),
    fixing: fromJson(row.fixing),
    landing: fromJson(row.landing),
    pinned: row.pinned === 1,
    worktree: row.worktree === 1,
    unread: row.unread === 1,
    plan: row.plan === 1,
    landed: row.landed === 1,
    freed: row.freed === 1,
    waitsForSetup: row.waitsForSetup === 1,
  };
}

const toColumn = (field: string): string =>
  `"${field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)}"`;

function toStored(value: string | number | boolean | object | null): string | number | null {
  if (typeof value === "boolean") return Number(value);
  return typeof value === "object" && value !== null ? JSON.stringify(value) : value;
}

export class ThreadStore {
  constructor(private readonly database: Database) {}

  list(): Thread[] {
    return this.database.all<Row>(`${SELECT} ORDER BY created_at`).map(toThread);
  }

  listFor(taskKey: string): Thread[] {
    return this.database.all<Row>(`${SELECT} AND task_key = ? ORDER BY created_at`, taskKey).map(toThread);
  }

  /** Those that are at work, or that wait for a usage limit to reset. */
  listBusy(): Thread[] {
    return this.database.all<Row>(`${SELECT} AND (activity = 'busy' OR halt = 'limited')`).map(toThread);
  }

  /** Those that wait for a setup which has not begun. */
  listBeforeSetup(): Thread[] {
    return this.database.all<Row>(`${SELECT} AND waits_for_setup AND setup IS NULL`).map(toThread);
  }

  /** Those that are or were in the landing queue, in its order. */
  listLanding(): Thread[] {
    return this.database
      .all<Row>(`${SELECT} AND landing NOT NULL ORDER BY landing ->> 'position'`)
      .map(toThread);
  }

  listSandboxed(): Thread[] {
    return this.database.all<Row>(`${SELECT} AND mode = 'sandboxed' AND status != 'destroyed'`).map(toThread);
  }

  listOwedCheck(): Thread[] {
    return this.database.all<Row>(`${SELECT} AND (check_due OR "check" = 'running')`).map(toThread);
  }

  listAttempts(attemptId: string): Thread[] {
    return this.database
      .all<Row>(`${SELECT} AND attempt_id = ? ORDER BY created_at`, attemptId)
      .map(toThread);
  }

  /** Those of removed projects too. */
  destroyedBefore(time: number): { id: string; projectPath: string }[] {
    const sql = `SELECT threads.id, path AS projectPath FROM threads JOIN projects ON projects.id = project_id
      WHERE status = 'destroyed' AND updated_at < ?`;
    return this.database.all(sql, time);
  }

  idsIn(projectId: string): string[] {
    return this.database
      .all<{ id: string }>("SELECT id FROM threads WHERE project_id = ?", projectId)
      .map(({ id }) => id);
  }

  find(id: string): Thread | undefined {
    const row = this.database.get<Row>(`${SELECT} AND id = ?`, id);
    return row && toThread(row);
  }

  internals(id: string): ThreadInternals | undefined {
    const row = this.database.get<InternalsRow>(
      `SELECT worktree_root AS worktreeRoot, agent_conversation AS agentConversation, calling, named, usage,
         made_branch AS madeBranch, fork_commit AS forkCommit, work_commit AS workCommit, pushed_commit AS pushedCommit,
         branch_title AS branchTitle, fork_of AS forkOf, news, looks, checkouts, check_due AS checkDue,
         landing_plan AS landingPlan
       FROM threads WHERE id = ?`,
      id,
    );
    if (!row) return undefined;
    return {
      ...row,
      usage: fromJson(row.usage),
      forkOf: fromJson(row.forkOf),
      looks: fromJson(row.looks),
      checkouts: fromJson(row.checkouts),
      landingPlan: fromJson(row.landingPlan),
      checkDue: row.checkDue === 1,
      calling: row.calling === 1,
      named: row.named === 1,
    };
  }

  insert(
    thread: Omit<
      Thread,
      "worktree" | FromGit | "pinned" | "snoozedUntil" | "preview" | "check" | "fixing" | "landing"
    > &
      Pick<
        ThreadInternals,
        "worktreeRoot" | "named" | "madeBranch" | "forkCommit" | "branchTitle" | "checkouts"
      >,
  ): void {
    const columns = Object.keys(thread).map(toColumn);
    const sql = `INSERT INTO threads (${columns.join()}) VALUES (${columns.map(() => "?").join()})`;
    this.database.run(sql, ...Object.values(thread).map(toStored));
  }

  update(id: string, change: ThreadChange): void {
    const entries = Object.entries(change).filter(([, value]) => value !== undefined);
    if (entries.length === 0) return;
    const assignments = entries.map(([field]) => `${toColumn(field)} = ?`).join();
    const values = entries.map(([, value]) => toStored(value));
    this.database.run(`UPDATE threads SET ${assignments} WHERE id = ?`, ...values, id);
  }
}

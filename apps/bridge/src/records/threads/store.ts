import type { ContextUsage, Thread } from "@trestle/protocol/thread";
import type { Turn } from "@trestle/protocol/turn";
import type { Database } from "../../platform/database.ts";

/** What the bridge knows about a thread beyond what clients see. */
export interface ThreadInternals {
  /** `cwd` is this folder, or one inside it when the project is part of a larger repository. */
  worktreeRoot: string | null;
  /** A branch that was there before the thread, and so outlasts it. */
  reusedBranch: string | null;
  /** The agent's own name for the conversation, by which it resumes. */
  agentConversation: string | null;
  /** Its agent has asked for the user, in a view of its own. */
  calling: boolean;
  usage: ContextUsage | null;
}

type Flags = "worktree" | "unread" | "plan";
type Row = Omit<Thread, Flags | "turn"> & Record<Flags, number> & { turn: string | null };
type InternalsRow = Omit<ThreadInternals, "usage" | "calling"> & { usage: string | null; calling: number };

export type ThreadChange = Partial<
  Omit<Thread, "id" | "projectId" | "worktree" | "createdAt"> & ThreadInternals
>;

const SELECT = `
  SELECT id, project_id AS projectId, title, provider, kind, branch, base_branch AS baseBranch, cwd,
    worktree_root IS NOT NULL AS worktree, status, activity, attention, turn, halt, unread, mode, plan, model, effort,
    setup, setup_problem AS setupProblem, port,
    task_key AS taskKey, created_at AS createdAt, updated_at AS updatedAt
  FROM threads WHERE project_id IN (SELECT id FROM projects WHERE NOT removed)`;

function toThread(row: Row): Thread {
  const turn = row.turn === null ? null : (JSON.parse(row.turn) as Turn);
  return { ...row, turn, worktree: row.worktree === 1, unread: row.unread === 1, plan: row.plan === 1 };
}

const toColumn = (field: string): string => field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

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

  listBusy(): Thread[] {
    return this.database.all<Row>(`${SELECT} AND activity = 'busy'`).map(toThread);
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
      `SELECT worktree_root AS worktreeRoot, agent_conversation AS agentConversation, calling, usage,
         reused_branch AS reusedBranch
       FROM threads WHERE id = ?`,
      id,
    );
    if (!row) return undefined;
    const usage = row.usage === null ? null : (JSON.parse(row.usage) as ContextUsage);
    return { ...row, usage, calling: row.calling === 1 };
  }

  insert(thread: Omit<Thread, "worktree"> & Pick<ThreadInternals, "worktreeRoot">): void {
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

import type { Task, TaskSummary } from "@trestle/protocol/task";
import type { TaskStatus } from "@trestle/protocol/task-status";
import type { Database } from "../../platform/database.ts";

type Lists = "tags" | "blockedBy";
type Stored<Shape> = Omit<Shape, Lists> & Record<Lists, string>;
type Row = Stored<Task>;

const COLUMNS = `
  key, project_id AS projectId, title, status, priority, tags, parent_key AS parentKey,
    (SELECT json_group_array(blocker_key ORDER BY rowid) FROM task_blockers WHERE task_key = key) AS blockedBy,
    base_branch AS baseBranch, rank, created_at AS createdAt, updated_at AS updatedAt`;

const SELECT = `SELECT ${COLUMNS}, description FROM tasks`;

const LISTED = "(project_id IS NULL OR project_id IN (SELECT id FROM projects WHERE NOT removed))";

function withLists<Shape>(row: Shape & Record<Lists, string>): Omit<Shape, Lists> & Pick<Task, Lists> {
  return { ...row, tags: JSON.parse(row.tags) as string[], blockedBy: JSON.parse(row.blockedBy) as string[] };
}

export class TaskStore {
  constructor(private readonly database: Database) {}

  list(): Task[] {
    return this.database.all<Row>(`${SELECT} WHERE ${LISTED} ORDER BY rowid`).map(withLists);
  }

  summaries(): TaskSummary[] {
    const sql = `SELECT ${COLUMNS}, key AS id FROM tasks WHERE ${LISTED} ORDER BY rowid`;
    return this.database.all<Stored<TaskSummary>>(sql).map(withLists);
  }

  find(key: string): Task | undefined {
    const row = this.database.get<Row>(`${SELECT} WHERE key = ? AND ${LISTED}`, key);
    return row && withLists(row);
  }

  keysIn(projectId: string): string[] {
    return this.keys("SELECT key FROM tasks WHERE project_id = ?", projectId);
  }

  /** Its subtasks and the tasks that it blocks, those of removed projects too. */
  dependents(key: string): Task[] {
    const blocked = "SELECT task_key FROM task_blockers WHERE blocker_key = ?";
    return this.database
      .all<Row>(`${SELECT} WHERE parent_key = ? OR key IN (${blocked})`, key, key)
      .map(withLists);
  }

  hasChildren(key: string): boolean {
    return this.database.get("SELECT 1 FROM tasks WHERE parent_key = ?", key) !== undefined;
  }

  hasOpenChildren(key: string): boolean {
    return (
      this.database.get("SELECT 1 FROM tasks WHERE parent_key = ? AND status != 'done'", key) !== undefined
    );
  }

  /** The task and every task above it. */
  lineage(key: string): string[] {
    return this.keys(
      `WITH RECURSIVE chain (key) AS (SELECT ? UNION SELECT parent_key FROM tasks JOIN chain USING (key))
       SELECT key FROM chain WHERE key IS NOT NULL`,
      key,
    );
  }

  /** The task and every task that waits for it, however indirectly. */
  waitingFor(key: string): string[] {
    return this.keys(
      `WITH RECURSIVE chain (key) AS (SELECT ? UNION SELECT task_key FROM task_blockers JOIN chain ON blocker_key = key)
       SELECT key FROM chain`,
      key,
    );
  }

  /** Counts by prefix, so projects that share one never share a key, and a deleted task's key never returns. */
  nextKey(prefix: string): string {
    for (;;) {
      const counted = this.database.get<{ last: number }>(
        "INSERT INTO task_counters VALUES (?, 1) ON CONFLICT DO UPDATE SET last = last + 1 RETURNING last",
        prefix,
      );
      const key = `${prefix}-${counted?.last}`;
      // A task from an outside tracker brings its own key.
      if (!this.database.get("SELECT 1 FROM tasks WHERE key = ?", key)) return key;
    }
  }

  firstRank(status: TaskStatus): number | undefined {
    const sql = "SELECT rank FROM tasks WHERE status = ? ORDER BY rank LIMIT 1";
    return this.database.get<{ rank: number }>(sql, status)?.rank;
  }

  /** The rank just above this one, or the last of all. */
  rankAbove(status: TaskStatus, rank = Number.MAX_VALUE): number | undefined {
    const sql = "SELECT rank FROM tasks WHERE status = ? AND rank < ? ORDER BY rank DESC LIMIT 1";
    return this.database.get<{ rank: number }>(sql, status, rank)?.rank;
  }

  keyAt(status: TaskStatus, rank: number): string | undefined {
    const sql = "SELECT key FROM tasks WHERE status = ? AND rank = ?";
    return this.database.get<{ key: string }>(sql, status, rank)?.key;
  }

  /** Gives the tasks of a status whole ranks again, in the same order. Returns their keys. */
  spreadRanks(status: TaskStatus): string[] {
    const keys = this.keys("SELECT key FROM tasks WHERE status = ? ORDER BY rank", status);
    for (const [rank, key] of keys.entries())
      this.database.run("UPDATE tasks SET rank = ? WHERE key = ?", rank, key);
    return keys;
  }

  save({ tags, blockedBy, ...task }: Task): void {
    this.database.run(
      `INSERT INTO tasks (key, project_id, title, description, status, priority, tags, parent_key, base_branch,
         rank, created_at, updated_at)
       VALUES (@key, @projectId, @title, @description, @status, @priority, @tags, @parentKey, @baseBranch,
         @rank, @createdAt, @updatedAt)
       ON CONFLICT DO UPDATE SET title = @title, description = @description, status = @status, tags = @tags,
         priority = @priority, parent_key = @parentKey, base_branch = @baseBranch, rank = @rank,
         updated_at = @updatedAt`,
      { ...task, tags: JSON.stringify(tags) },
    );
    this.database.run("DELETE FROM task_blockers WHERE task_key = ?", task.key);
    for (const blocker of blockedBy)
      this.database.run("INSERT INTO task_blockers VALUES (?, ?)", task.key, blocker);
  }

  remove(key: string): void {
    this.database.run("DELETE FROM tasks WHERE key = ?", key);
  }

  private keys(sql: string, parameter: string): string[] {
    return this.database.all<{ key: string }>(sql, parameter).map(({ key }) => key);
  }
}

import type { Database } from "../platform/database.ts";

/** Where a pull request's branch lives. `remote` is a remote's name, or a fork's URL. */
export interface PullSource {
  remote: string;
  branch: string;
}

/** Which thread opened, or was started from, which pull request. */
export class PullLinks {
  constructor(private readonly database: Database) {}

  link(threadId: string, url: string, source?: PullSource): void {
    const sql = `INSERT INTO pull_links VALUES (?, ?, ?, ?) ON CONFLICT (thread_id) DO UPDATE SET url = excluded.url`;
    this.database.run(sql, threadId, url, source?.remote ?? null, source?.branch ?? null);
  }

  threadsOf(url: string): string[] {
    const sql = "SELECT thread_id AS id FROM pull_links WHERE url = ?";
    return this.database.all<{ id: string }>(sql, url).map(({ id }) => id);
  }

  /** Only for a thread that was started from a pull request. */
  sourceOf(threadId: string): PullSource | undefined {
    const sql = "SELECT remote, branch FROM pull_links WHERE thread_id = ? AND remote IS NOT NULL";
    return this.database.get(sql, threadId);
  }
}

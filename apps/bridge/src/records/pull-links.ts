import type { LandMethod } from "@trestle/protocol/review";
import type { Database } from "../platform/database.ts";
import type { CheckoutKey } from "./threads/checkouts.ts";

/** Where a pull request's branch lives. `remote` is a remote's name, or a fork's URL. */
export interface PullSource {
  remote: string;
  branch: string;
}

/** A pull request that is to be merged once the checks of one commit have passed. */
export interface WaitingMerge extends CheckoutKey {
  url: string;
  method: LandMethod;
  commit: string;
}

const THE_CHECKOUT = "thread_id = ? AND repository = ?";

/** Which thread opened, or was started from, which pull request. */
export class PullLinks {
  constructor(private readonly database: Database) {}

  link({ threadId, repository }: CheckoutKey, url: string, source?: PullSource): void {
    const sql = `INSERT INTO pull_links (thread_id, repository, url, remote, branch) VALUES (?, ?, ?, ?, ?)
      ON CONFLICT (thread_id, repository) DO UPDATE SET url = excluded.url, merge_by = NULL`;
    this.database.run(sql, threadId, repository, url, source?.remote ?? null, source?.branch ?? null);
  }

  urlOf({ threadId, repository }: CheckoutKey): string | undefined {
    return this.database.get<{ url: string }>(
      `SELECT url FROM pull_links WHERE ${THE_CHECKOUT}`,
      threadId,
      repository,
    )?.url;
  }

  setWaiting(
    { threadId, repository }: CheckoutKey,
    merge: Pick<WaitingMerge, "method" | "commit"> | null,
  ): void {
    const sql = `UPDATE pull_links SET merge_by = ?, merge_commit = ? WHERE ${THE_CHECKOUT}`;
    this.database.run(sql, merge?.method ?? null, merge?.commit ?? null, threadId, repository);
  }

  waiting(): WaitingMerge[] {
    return this.database.all(
      `SELECT thread_id AS threadId, repository, url, merge_by AS method, merge_commit AS "commit" FROM pull_links WHERE merge_by IS NOT NULL`,
    );
  }

  threadsOf(url: string): string[] {
    const sql = "SELECT thread_id AS id FROM pull_links WHERE url = ?";
    return this.database.all<{ id: string }>(sql, url).map(({ id }) => id);
  }

  /** Only for a thread that was started from a pull request. */
  sourceOf({ threadId, repository }: CheckoutKey): PullSource | undefined {
    const sql = `SELECT remote, branch FROM pull_links WHERE ${THE_CHECKOUT} AND remote IS NOT NULL`;
    return this.database.get(sql, threadId, repository);
  }
}

import type { CheckResult } from "@trestle/protocol/checks";
import type { Database } from "../platform/database.ts";

const KEPT_OUTPUTS = 20;

/** The latest result for each state of a thread's files that was checked. */
export class CheckStore {
  constructor(private readonly database: Database) {}

  /** The one for that tree, or else the latest. */
  nearest(threadId: string, tree: string | null): CheckResult | null {
    const row = this.database.get<Omit<CheckResult, "passed"> & { passed: number }>(
      `SELECT tree, command, passed, output, started_at AS startedAt, ended_at AS endedAt FROM checks
       WHERE thread_id = ? ORDER BY tree IS ? DESC, ended_at DESC LIMIT 1`,
      threadId,
      tree,
    );
    return row ? { ...row, passed: row.passed === 1 } : null;
  }

  save(threadId: string, result: CheckResult): void {
    this.database.run(
      "INSERT OR REPLACE INTO checks VALUES (:threadId, :tree, :command, :passed, :output, :startedAt, :endedAt)",
      { ...result, threadId, passed: Number(result.passed) },
    );
    this.database.run(
      `UPDATE checks SET output = '' WHERE output != '' AND rowid IN
         (SELECT rowid FROM checks WHERE thread_id = ? ORDER BY ended_at DESC LIMIT -1 OFFSET ${KEPT_OUTPUTS})`,
      threadId,
    );
  }
}

import type { Turn, TurnOutcome, TurnSummary } from "@trestle/protocol/turn";
import type { Database } from "../platform/database.ts";

export interface StoredTurn extends Turn {
  threadId: string;
  /** Its part of the transcript begins with this item, or with the next that there is. */
  firstItem: number;
  /** The item of the message that began it. Null while that is still in the queue, and for the agent's own. */
  messageItem: number | null;
  startedAt: number;
}

export type PastTurn = Pick<TurnSummary, "number" | "firstItem" | "messageItem" | "startedAt" | "endedAt">;

export type TurnKey = Pick<StoredTurn, "threadId" | "number">;

const SELECT = `SELECT thread_id AS threadId, number, cause, state, first_item AS firstItem,
  message_item AS messageItem, started_at AS startedAt FROM turns`;
const THE_TURN = "thread_id = :threadId AND number = :number";

export class TurnStore {
  constructor(private readonly database: Database) {}

  /** A thread has at most one turn that has not ended. */
  current(threadId: string): StoredTurn | undefined {
    return this.database.get(`${SELECT} WHERE thread_id = ? AND state != 'ended'`, threadId);
  }

  allCurrent(): StoredTurn[] {
    return this.database.all(`${SELECT} WHERE state != 'ended'`);
  }

  find(turn: TurnKey): StoredTurn | undefined {
    return this.database.get(`${SELECT} WHERE ${THE_TURN}`, turn);
  }

  /** Those that have items from `from` on, oldest first. Rewound ones are left out. */
  summaries(threadId: string, from = 0, before = Number.MAX_SAFE_INTEGER): TurnSummary[] {
    const rows = this.database.all<Omit<TurnSummary, "undone"> & { undone: number }>(
      `SELECT number, first_item AS firstItem, message_item AS messageItem, started_at AS startedAt,
         iif(state = 'ended', coalesce(turns.ended_at, started_at), NULL) AS endedAt,
         (SELECT sum(cost) FROM turn_usage WHERE thread_id = :threadId AND turn = number) AS cost,
         (SELECT max(currency) FROM turn_usage WHERE thread_id = :threadId AND turn = number) AS currency,
         iif(tree_after IS NULL, NULL, file_count) AS fileCount, coalesce(additions, 0) AS additions,
         coalesce(deletions, 0) AS deletions, undone_by IS NOT NULL AS undone,
         (SELECT iif(passed, 'passed', 'failed') FROM checks WHERE thread_id = :threadId AND tree = turns.tree) AS "check"
       FROM turns LEFT JOIN checkpoints USING (thread_id, number)
       WHERE thread_id = :threadId AND NOT rewound AND first_item < :before AND first_item >= coalesce(
         (SELECT max(first_item) FROM turns WHERE thread_id = :threadId AND NOT rewound AND first_item <= :from), 0)
       ORDER BY first_item, number`,
      { threadId, from, before },
    );
    return rows.map((row) => ({ ...row, undone: row.undone === 1 }));
  }

  /** The last one that has ended. */
  latest(
    threadId: string,
  ): { number: number; outcome: TurnOutcome | null; fileCount: number | null } | undefined {
    const sql = `SELECT number, outcome, file_count AS fileCount FROM turns LEFT JOIN checkpoints USING (thread_id, number)
      WHERE thread_id = ? AND state = 'ended' ORDER BY number DESC LIMIT 1`;
    return this.database.get(sql, threadId);
  }

  /** The files that a turn left, as a check's result names them. It is set once. */
  setTree(turn: TurnKey, tree: string): void {
    this.database.run(`UPDATE turns SET tree = :tree WHERE ${THE_TURN} AND tree IS NULL`, { ...turn, tree });
  }

  /** The items of the messages that began the latest turns, newest first. With no thread, each thread's first. */
  recentMessages(threadId: string | undefined, limit: number): { threadId: string; item: number }[] {
    const sql = `SELECT thread_id AS threadId, message_item AS item FROM turns WHERE message_item IS NOT NULL AND NOT rewound
      AND iif(:threadId IS NULL, number = 1, thread_id = :threadId) ORDER BY started_at DESC, number DESC LIMIT :limit`;
    return this.database.all(sql, { threadId: threadId ?? null, limit });
  }

  /** For a turn that took place elsewhere. */
  addPast(threadId: string, turn: PastTurn): void {
    const sql = `INSERT INTO turns (thread_id, number, cause, state, first_item, message_item, started_at, ended_at)
      VALUES (:threadId, :number, iif(:messageItem IS NULL, 'agent', 'message'), 'ended', :firstItem, :messageItem, :startedAt, :endedAt)`;
    this.database.run(sql, { ...turn, threadId });
  }

  setRewound(threadId: string, numbers: number[], rewound: boolean): void {
    const sql =
      "UPDATE turns SET rewound = ? WHERE thread_id = ? AND number IN (SELECT value FROM json_each(?))";
    this.database.run(sql, Number(rewound), threadId, JSON.stringify(numbers));
  }

  /** A turn's checkpoint has its number, so a number that a checkpoint holds is taken too. */
  open(turn: Pick<StoredTurn, "threadId" | "cause" | "state" | "firstItem">): void {
    this.database.run(
      `INSERT INTO turns (thread_id, number, cause, state, first_item, started_at)
       VALUES (:threadId, 1 + max(0,
         coalesce((SELECT max(number) FROM turns WHERE thread_id = :threadId), 0),
         coalesce((SELECT max(number) FROM checkpoints WHERE thread_id = :threadId), 0)
       ), :cause, :state, :firstItem, :now)`,
      { ...turn, now: Date.now() },
    );
  }

  setState(turn: TurnKey, state: Turn["state"]): void {
    this.database.run(`UPDATE turns SET state = :state WHERE ${THE_TURN}`, { ...turn, state });
  }

  setMessage(turn: TurnKey, item: number): void {
    const sql = `UPDATE turns SET message_item = :item WHERE ${THE_TURN} AND cause = 'message' AND message_item IS NULL`;
    this.database.run(sql, { ...turn, item });
  }

  /** Returns false if it had ended already. */
  end(turn: TurnKey, outcome: TurnOutcome): boolean {
    const sql = `UPDATE turns SET state = 'ended', outcome = :outcome, ended_at = :now WHERE ${THE_TURN} AND state != 'ended'`;
    return this.database.run(sql, { ...turn, outcome, now: Date.now() }) > 0;
  }

  remove(turn: TurnKey): void {
    this.database.run(`DELETE FROM turns WHERE ${THE_TURN}`, turn);
  }
}

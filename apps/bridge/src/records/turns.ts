import type { Turn, TurnOutcome } from "@trestle/protocol/turn";
import type { Database } from "../platform/database.ts";

export interface StoredTurn extends Turn {
  threadId: string;
  /** Its part of the transcript begins with this item, or with the next that there is. */
  firstItem: number;
  /** The item of the message that began it. Null while that is still in the queue, and for the agent's own. */
  messageItem: number | null;
}

export type TurnKey = Pick<StoredTurn, "threadId" | "number">;

const SELECT = `SELECT thread_id AS threadId, number, cause, state, first_item AS firstItem,
  message_item AS messageItem FROM turns`;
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

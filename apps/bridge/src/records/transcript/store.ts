import type { ItemChange, TranscriptEvent } from "@trestle/protocol/transcript";
import type { Database } from "../../platform/database.ts";

type Row = Omit<TranscriptEvent, "change"> & { change: string };

const SELECT = "SELECT seq, item, at, change FROM transcript WHERE thread_id = ?";

const WITHDRAWN: ItemChange = { type: "set", body: { type: "withdrawn" } };
const SELECT_SHOWN = `SELECT DISTINCT item FROM transcript WHERE thread_id = ? AND change != '${JSON.stringify(WITHDRAWN)}'`;

const BATCH = { events: 200, characters: 256_000 };

const toEvent = (row: Row): TranscriptEvent => ({ ...row, change: JSON.parse(row.change) as ItemChange });

/** An item is one row that sets it, and while it is open, a row for each time that it has grown since. */
export class TranscriptStore {
  constructor(private readonly database: Database) {}

  lastSeq(threadId: string): number {
    const sql = "SELECT max(seq) AS seq FROM transcript WHERE thread_id = ?";
    return this.database.get<{ seq: number | null }>(sql, threadId)?.seq ?? 0;
  }

  /** By itself it does not wait for the disk, which streamed text could not afford. */
  write(threadId: string, { seq, item, at, change }: TranscriptEvent): void {
    const { database } = this;
    database.unsynced(() => {
      if (change.type === "set")
        database.run("DELETE FROM transcript WHERE thread_id = ? AND item = ?", threadId, item);
      const sql = "INSERT INTO transcript VALUES (?, ?, ?, ?, ?)";
      database.run(sql, threadId, seq, item, at, JSON.stringify(change));
    });
  }

  /** Those from this item on that have more than one row. */
  grownItems(threadId: string, from: number): number[] {
    const sql =
      "SELECT item FROM transcript WHERE thread_id = ? AND item >= ? GROUP BY item HAVING count(*) > 1";
    return this.database.all<{ item: number }>(sql, threadId, from).map((row) => row.item);
  }

  /** One batch, which is all that a client who has stopped reading holds in memory. */
  eventsAfter(threadId: string, seq: number): TranscriptEvent[] {
    const events: TranscriptEvent[] = [];
    let characters = 0;
    for (const row of this.database.each<Row>(`${SELECT} AND seq > ? ORDER BY seq`, threadId, seq)) {
      events.push(toEvent(row));
      characters += row.change.length;
      if (events.length === BATCH.events || characters > BATCH.characters) break;
    }
    return events;
  }

  /** Newest first. Like the next, it leaves out those that are withdrawn. */
  itemIdsBefore(threadId: string, before: number, limit: number): number[] {
    const sql = `${SELECT_SHOWN} AND item < ? ORDER BY item DESC LIMIT ?`;
    return this.database.all<{ item: number }>(sql, threadId, before, limit).map((row) => row.item);
  }

  /** Oldest first. */
  itemIdsFrom(threadId: string, from: number, limit: number): number[] {
    const sql = `${SELECT_SHOWN} AND item >= ? ORDER BY item LIMIT ?`;
    return this.database.all<{ item: number }>(sql, threadId, from, limit).map((row) => row.item);
  }

  eventsOfItems(threadId: string, from: number, before: number): TranscriptEvent[] {
    const sql = `${SELECT} AND item >= ? AND item < ? ORDER BY item, seq`;
    return this.database.all<Row>(sql, threadId, from, before).map(toEvent);
  }
}

import type { Thread } from "@trestle/protocol/thread";
import type { ItemBody } from "@trestle/protocol/transcript";
import type { Database } from "../platform/database.ts";

/** The end of a conversation that has been set aside, with all that it takes to bring it back. */
export interface Rewind extends Pick<Thread, "provider"> {
  at: number;
  /** Where the conversation was cut. */
  from: number;
  items: [id: number, body: ItemBody][];
  turns: number[];
  /** The checkpoints that were undone at the time, each with its undo. */
  undone: [number: number, by: number][];
  agentConversation: string | null;
  news: string;
}

/** Each is known by the item of the notice that tells of it. */
export class RewindStore {
  constructor(private readonly database: Database) {}

  add(threadId: string, notice: number, rewind: Rewind): void {
    this.database.run("INSERT INTO rewinds VALUES (?, ?, ?)", threadId, notice, JSON.stringify(rewind));
  }

  /** Newest first. */
  notices(threadId: string): number[] {
    const sql = "SELECT notice FROM rewinds WHERE thread_id = ? ORDER BY notice DESC";
    return this.database.all<{ notice: number }>(sql, threadId).map(({ notice }) => notice);
  }

  find(threadId: string, notice: number): Rewind | undefined {
    const row = this.database.get<{ rewind: string }>(
      "SELECT rewind FROM rewinds WHERE thread_id = ? AND notice = ?",
      threadId,
      notice,
    );
    return row && (JSON.parse(row.rewind) as Rewind);
  }

  /** The agents' own conversations that would come back with a thread's rewinds. */
  conversations(threadId: string): string[] {
    const sql =
      "SELECT rewind ->> 'agentConversation' AS id FROM rewinds WHERE thread_id = ? AND id IS NOT NULL";
    return this.database.all<{ id: string }>(sql, threadId).map(({ id }) => id);
  }

  remove(threadId: string, notice: number): void {
    this.database.run("DELETE FROM rewinds WHERE thread_id = ? AND notice = ?", threadId, notice);
  }
}

import { LIMITS } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import type { Message } from "@trestle/protocol/thread";
import type { Database } from "../platform/database.ts";

/** Messages waiting for the agent. A message's row outlives its stay in the queue, so that a resend is noticed. */
export class MessageQueue {
  constructor(private readonly database: Database) {}

  list(threadId: string, limit: number = LIMITS.queuedMessages + 1): Message[] {
    const sql =
      "SELECT queued FROM messages WHERE thread_id = ? AND queued IS NOT NULL ORDER BY position LIMIT ?";
    return this.database
      .all<{ queued: string }>(sql, threadId, limit)
      .map((row) => JSON.parse(row.queued) as Message);
  }

  first(threadId: string): Message | undefined {
    return this.list(threadId, 1)[0];
  }

  /** Returns false for a message that has been seen before. */
  add(threadId: string, message: Message): boolean {
    if (this.database.get("SELECT 1 FROM messages WHERE thread_id = ? AND id = ?", threadId, message.id))
      return false;
    if (this.list(threadId).length >= LIMITS.queuedMessages) {
      throw new Refusal(
        "CONFLICT",
        `${LIMITS.queuedMessages} messages are queued already. Wait, or remove some.`,
      );
    }
    const sql = "INSERT INTO messages (thread_id, id, queued) VALUES (?, ?, ?)";
    this.database.run(sql, threadId, message.id, JSON.stringify(message));
    return true;
  }

  require(threadId: string, id: string): Message {
    const message = this.list(threadId).find((queued) => queued.id === id);
    if (!message) throw new Refusal("CONFLICT", "That message has left the queue already.");
    return message;
  }

  /** Stores a known message in its original place. */
  put(threadId: string, message: Message): void {
    const sql = "UPDATE messages SET queued = ? WHERE thread_id = ? AND id = ?";
    this.database.run(sql, JSON.stringify(message), threadId, message.id);
  }

  moveToFront(threadId: string, id: string): void {
    const sql =
      "UPDATE messages SET position = (SELECT min(position) - 1 FROM messages) WHERE thread_id = ? AND id = ?";
    this.database.run(sql, threadId, id);
  }

  remove(threadId: string, id: string): void {
    this.database.run("UPDATE messages SET queued = NULL WHERE thread_id = ? AND id = ?", threadId, id);
  }
}

import type { PushSubscription } from "@trestle/protocol/conversation";
import type { Database } from "../platform/database.ts";

/** The browsers that have asked to be told of threads. Each ends with its session. */
export class PushSubscriptions {
  constructor(private readonly database: Database) {}

  list(): PushSubscription[] {
    const sql = `SELECT endpoint, keys FROM push_subscriptions JOIN sessions ON id = session_id
      WHERE expires_at IS NULL OR expires_at > ?`;
    return this.database
      .all<{ endpoint: string; keys: string }>(sql, Date.now())
      .map(({ endpoint, keys }) => ({ endpoint, keys: JSON.parse(keys) as PushSubscription["keys"] }));
  }

  add(sessionId: string, { endpoint, keys }: PushSubscription): void {
    this.database.run(
      "INSERT OR REPLACE INTO push_subscriptions VALUES (?, ?, ?)",
      endpoint,
      sessionId,
      JSON.stringify(keys),
    );
  }

  remove(endpoint: string): void {
    this.database.run("DELETE FROM push_subscriptions WHERE endpoint = ?", endpoint);
  }
}

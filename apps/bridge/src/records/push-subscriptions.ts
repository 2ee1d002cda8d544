import type { PushSubscription } from "@trestle/protocol/conversation";
import { Refusal } from "@trestle/protocol/refusal";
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
    const sql = "INSERT OR REPLACE INTO push_subscriptions SELECT ?, id, ? FROM sessions WHERE id = ?";
    if (this.database.run(sql, endpoint, JSON.stringify(keys), sessionId) === 0)
      throw new Refusal("CONFLICT", "This token ends with the bridge. Turn on push in a paired browser.");
  }

  remove(endpoint: string): void {
    this.database.run("DELETE FROM push_subscriptions WHERE endpoint = ?", endpoint);
  }
}

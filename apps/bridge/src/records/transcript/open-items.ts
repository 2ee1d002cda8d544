import type { Database } from "../../platform/database.ts";

export interface OpenItem {
  item: number;
  /** Tells apart the things that share a key, one after another. */
  tag: string | null;
}

/** The items that an agent may still change, by the names that it knows them by. */
export class OpenItems {
  constructor(private readonly database: Database) {}

  find(threadId: string, key: string): OpenItem | undefined {
    return this.database.get(
      "SELECT item, tag FROM open_items WHERE thread_id = ? AND key = ?",
      threadId,
      key,
    );
  }

  set(threadId: string, key: string, { item, tag }: OpenItem): void {
    this.database.run("INSERT OR REPLACE INTO open_items VALUES (?, ?, ?, ?)", threadId, key, item, tag);
  }

  remove(threadId: string, key: string): void {
    this.database.run("DELETE FROM open_items WHERE thread_id = ? AND key = ?", threadId, key);
  }

  list(threadId: string): { key: string; item: number }[] {
    return this.database.all("SELECT key, item FROM open_items WHERE thread_id = ?", threadId);
  }

  threadIds(): string[] {
    const sql = "SELECT DISTINCT thread_id AS id FROM open_items";
    return this.database.all<{ id: string }>(sql).map(({ id }) => id);
  }
}

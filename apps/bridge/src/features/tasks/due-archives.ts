import type { Database } from "../../platform/database.ts";

/** The threads that are to be archived because their task is done. */
export class DueArchives {
  constructor(private readonly database: Database) {}

  list(): string[] {
    return this.database.all<{ id: string }>("SELECT thread_id AS id FROM due_archives").map(({ id }) => id);
  }

  add(threadId: string): void {
    this.database.run("INSERT OR IGNORE INTO due_archives VALUES (?)", threadId);
  }

  remove(threadId: string): void {
    this.database.run("DELETE FROM due_archives WHERE thread_id = ?", threadId);
  }
}

import type { Opinion } from "@trestle/protocol/opinion";
import { Changes } from "@trestle/system/changes";
import type { Database } from "../platform/database.ts";

/** Each thread's latest second opinion. */
export class OpinionStore {
  readonly changes = new Changes<string>();

  constructor(private readonly database: Database) {}

  find(threadId: string): Opinion | null {
    const row = this.database.get<{ opinion: string }>(
      "SELECT opinion FROM opinions WHERE thread_id = ?",
      threadId,
    );
    return row ? (JSON.parse(row.opinion) as Opinion) : null;
  }

  save(threadId: string, opinion: Opinion | null): void {
    if (opinion)
      this.database.run("INSERT OR REPLACE INTO opinions VALUES (?, ?)", threadId, JSON.stringify(opinion));
    else this.database.run("DELETE FROM opinions WHERE thread_id = ?", threadId);
    this.changes.notify(threadId);
  }
}

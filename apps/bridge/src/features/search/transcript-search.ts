import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { SearchHit } from "@trestle/protocol/search";
import { toEntry } from "@trestle/protocol/transcript-text";
import type { Database } from "../../platform/database.ts";
import { runJob } from "../../platform/jobs.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { queryTranscripts } from "./transcript-query.ts";
import { indexable } from "./words.ts";

const EVENTS_PER_STEP = 100;
/** So much is indexed in the time that a search may take. */
const TOLERATED_BACKLOG = 2000;

const BEHIND = `SELECT id, activity, (SELECT max(seq) FROM transcript WHERE transcript.thread_id = id) - coalesce(seq, 0) AS events
  FROM threads LEFT JOIN search_progress ON thread_id = id WHERE events > 0`;

interface Behind {
  id: string;
  activity: string;
  events: number;
}

/** The index catches up when someone searches, or when it is far behind, so streaming pays nothing for it. */
export class TranscriptSearch {
  constructor(
    private readonly database: Database,
    private readonly transcripts: Transcripts,
  ) {}

  /** `only` limits it to one thread. */
  async find(query: string, only: string | null): Promise<SearchHit[]> {
    await this.catchUp(this.database.all(BEHIND));
    return runJob<typeof queryTranscripts>("queryTranscripts", this.database.path, query, only);
  }

  async limitBacklog(signal: AbortSignal): Promise<void> {
    const resting = this.database.all<Behind>(BEHIND).filter(({ activity }) => activity !== "busy");
    if (resting.reduce((sum, { events }) => sum + events, 0) > TOLERATED_BACKLOG)
      await this.catchUp(resting, signal);
  }

  private async catchUp(behind: Behind[], signal?: AbortSignal): Promise<void> {
    for (const { id } of behind)
      while (!signal?.aborted && this.database.unsynced(() => this.step(id))) await yieldToOthers();
  }

  /** Returns whether there may be more to do. An item that is still growing is indexed at its last row. */
  private step(threadId: string): boolean {
    const { database } = this;
    const events = database.all<{ seq: number; item: number; isLast: number }>(
      `SELECT seq, item, NOT EXISTS (SELECT 1 FROM transcript AS later
           WHERE later.thread_id = :threadId AND later.item = own.item AND later.seq > own.seq) AS isLast
       FROM transcript AS own WHERE thread_id = :threadId
         AND seq > coalesce((SELECT seq FROM search_progress WHERE thread_id = :threadId), 0)
       ORDER BY seq LIMIT ${EVENTS_PER_STEP}`,
      { threadId },
    );
    const last = events.at(-1);
    if (!last) return false;
    for (const { item, isLast } of events) if (isLast) this.index(threadId, item);
    database.run("INSERT OR REPLACE INTO search_progress VALUES (?, ?)", threadId, last.seq);
    return true;
  }

  private index(threadId: string, item: number): void {
    const { database } = this;
    const stale = "DELETE FROM search_items WHERE thread_id = ? AND item = ? RETURNING id";
    const old = database.get<{ id: number }>(stale, threadId, item);
    if (old) database.run("DELETE FROM search_text WHERE rowid = CAST(? AS INTEGER)", old.id);
    const body = this.transcripts.item(threadId, item)?.body;
    const entry = body && toEntry(body);
    if (!entry) return;
    database.run(
      "INSERT INTO search_items (thread_id, item, role) VALUES (?, ?, ?)",
      threadId,
      item,
      entry.role,
    );
    database.run(
      "INSERT INTO search_text (rowid, text) VALUES (last_insert_rowid(), ?)",
      indexable(entry.text),
    );
  }
}

import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { SearchHit } from "@trestle/protocol/search";
import { toEntry } from "@trestle/protocol/transcript-text";
import type { Database } from "../../platform/database.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";

const HITS = 30;
const EVENTS_PER_STEP = 200;
const MARK = "\u0001";
// These scripts put no spaces between words, so each character is indexed as a word, with an invisible gap.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu;
const GAP = "\u200b";

const indexable = (text: string): string => text.replace(/\p{Cc}/gu, " ").replace(UNSPACED, `${GAP}$&${GAP}`);

/** Every word must appear, as the start of one. Quoted words must appear together. Nothing else is syntax. */
function toMatch(query: string): string {
  const terms = Array.from(
    indexable(query).matchAll(/"([^"]*)"|[^\s"]+/g),
    ([word, phrase]) => phrase ?? word,
  );
  return terms
    .filter((term) => /[\p{L}\p{N}]/u.test(term))
    .map((term) => `"${term}"*`)
    .join(" ");
}

/** The index catches up when someone searches, so streaming pays nothing for it. */
export class TranscriptSearch {
  constructor(
    private readonly database: Database,
    private readonly transcripts: Transcripts,
  ) {}

  /** `only` limits it to one thread. */
  async find(query: string, only: string | null): Promise<SearchHit[]> {
    await this.catchUp();
    const match = toMatch(query);
    if (match === "") return [];
    const rows = this.database.all<Omit<SearchHit, "excerpt"> & { id: number }>(
      `SELECT found.id, thread_id AS threadId, item, role
       FROM search_text JOIN search_items AS found ON found.id = search_text.rowid
       WHERE search_text MATCH :match AND thread_id = coalesce(:only, thread_id) AND thread_id IN
         (SELECT threads.id FROM threads JOIN projects ON projects.id = project_id WHERE NOT removed)
       ORDER BY role NOT IN ('user', 'agent'), rank, found.id DESC LIMIT ${HITS}`,
      { match, only },
    );
    return rows.map(({ id, ...hit }) => ({ ...hit, excerpt: this.excerpt(id, match) }));
  }

  private excerpt(id: number, match: string): string[] {
    // FTS5 ignores a rowid that is bound as a float, which is how JavaScript's numbers arrive.
    const sql = `SELECT snippet(search_text, 0, :mark, :mark, '…', 16) AS text FROM search_text
      WHERE search_text MATCH :match AND rowid = CAST(:id AS INTEGER)`;
    const text = this.database.get<{ text: string }>(sql, { id, match, mark: MARK })?.text ?? "";
    return text.replaceAll(GAP, "").replace(/\s+/g, " ").slice(0, 1000).split(MARK);
  }

  private async catchUp(): Promise<void> {
    const behind = this.database.all<{ id: string }>(
      `SELECT id FROM threads LEFT JOIN search_progress ON thread_id = id
       WHERE (SELECT max(seq) FROM transcript WHERE transcript.thread_id = id) > coalesce(seq, 0)`,
    );
    for (const { id } of behind) while (this.database.unsynced(() => this.step(id))) await yieldToOthers();
  }

  /** Returns whether there may be more to do. */
  private step(threadId: string): boolean {
    const { database } = this;
    const events = database.all<{ seq: number; item: number }>(
      `SELECT seq, item FROM transcript WHERE thread_id = :threadId
         AND seq > coalesce((SELECT seq FROM search_progress WHERE thread_id = :threadId), 0)
       ORDER BY seq LIMIT ${EVENTS_PER_STEP}`,
      { threadId },
    );
    const last = events.at(-1);
    if (!last) return false;
    for (const item of new Set(events.map((event) => event.item))) this.index(threadId, item);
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

import type { SearchHit } from "@trestle/protocol/search";
import { openSqlite } from "../../platform/sqlite.ts";
import { GAP, toMatch } from "./words.ts";

const HITS = 30;
const MARK = "\u0001";

const FIND = `SELECT found.id, thread_id AS threadId, item, role
  FROM search_text JOIN search_items AS found ON found.id = search_text.rowid
  WHERE search_text MATCH :match AND thread_id = coalesce(:only, thread_id) AND thread_id IN
    (SELECT threads.id FROM threads JOIN projects ON projects.id = project_id WHERE NOT removed)
  ORDER BY role NOT IN ('user', 'agent'), rank, found.id DESC LIMIT ${HITS}`;

// FTS5 ignores a rowid that is bound as a float, which is how JavaScript's numbers arrive.
const EXCERPT = `SELECT snippet(search_text, 0, :mark, :mark, '…', 16) FROM search_text
  WHERE search_text MATCH :match AND rowid = CAST(:id AS INTEGER)`;

/** A job, since two letters can match every item. `only` limits it to one thread. */
export function queryTranscripts(databasePath: string, query: string, only: string | null): SearchHit[] {
  const match = toMatch(query);
  if (match === "") return [];
  const sqlite = openSqlite(databasePath, { readonly: true });
  try {
    const excerpt = sqlite.prepare<object, string>(EXCERPT).pluck();
    const rows = sqlite
      .prepare<object, Omit<SearchHit, "excerpt"> & { id: number }>(FIND)
      .all({ match, only });
    return rows.map(({ id, ...hit }) => {
      const text = excerpt.get({ id, match, mark: MARK }) ?? "";
      return { ...hit, excerpt: text.replaceAll(GAP, "").replace(/\s+/g, " ").slice(0, 1000).split(MARK) };
    });
  } finally {
    sqlite.close();
  }
}

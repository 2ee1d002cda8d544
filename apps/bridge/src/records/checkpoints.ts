import { Refusal } from "@trestle/protocol/refusal";
import type { Checkpoint, DiffTotals } from "@trestle/protocol/review";
import type { Database } from "../platform/database.ts";
import type { TurnKey } from "./turns.ts";

/** What the user did to the files in the app. Paths are raw, and `before` and `after` are blobs in the thread's vault. */
export type HandEdit =
  | { type: "write"; path: string; before: string | null; after: string; mode: number }
  | { type: "move"; path: string; to: string }
  | { type: "remove"; path: string }
  | { type: "folder"; path: string; mode: number };

export interface StoredCheckpoint extends Omit<Checkpoint, "kind" | "undone"> {
  threadId: string;
  /** An undo, a redo and a rewind have checkpoints too, so that they lose nothing. */
  kind: Checkpoint["kind"] | "undo" | "redo" | "rewind";
  /** A tree for each of the thread's checkouts, with spaces between them. So it is with the three fields below. */
  before: string;
  /** Null until it has ended. */
  after: string | null;
  /** The names under which the thread's vault has what those two trees cannot hold. */
  extrasBefore: string | null;
  extrasAfter: string | null;
  endedAt: number | null;
  /** The number of the undo that has taken it back. */
  undoneBy: number | null;
  /** JSON, for the `HandEdit`s that were made while it was open. */
  handEdits: string;
}

export type EndedCheckpoint = StoredCheckpoint & { after: string; endedAt: number };
export type Beginning = Pick<
  StoredCheckpoint,
  "threadId" | "number" | "kind" | "label" | "before" | "extrasBefore" | "at"
>;
export type Ending = Pick<EndedCheckpoint, "label" | "after" | "extrasAfter" | "endedAt"> & DiffTotals;

const SELECT = `
  SELECT thread_id AS threadId, number, kind, label, tree_before AS "before", tree_after AS "after", at,
    extras_before AS extrasBefore, extras_after AS extrasAfter,
    ended_at AS endedAt, file_count AS fileCount, additions, deletions, undone_by AS undoneBy, hand_edits AS handEdits
  FROM checkpoints`;

export class CheckpointStore {
  constructor(private readonly database: Database) {}

  /** Newest first, without those of turns that were rewound. */
  list(threadId: string): EndedCheckpoint[] {
    const sql = `${SELECT} WHERE thread_id = ? AND tree_after IS NOT NULL
      AND number NOT IN (SELECT number FROM turns WHERE thread_id = checkpoints.thread_id AND rewound) ORDER BY rowid DESC`;
    return this.database.all(sql, threadId);
  }

  require(threadId: string, number: number): EndedCheckpoint {
    const sql = `${SELECT} WHERE thread_id = ? AND number = ? AND tree_after IS NOT NULL`;
    const checkpoint = this.database.get<EndedCheckpoint>(sql, threadId, number);
    if (checkpoint) return checkpoint;
    throw new Refusal(
      "NOT_FOUND",
      `This thread has no checkpoint ${number}. "trestle thread turns" lists them.`,
    );
  }

  open(turn: TurnKey): StoredCheckpoint | undefined {
    return this.database.get(
      `${SELECT} WHERE thread_id = :threadId AND number = :number AND tree_after IS NULL`,
      turn,
    );
  }

  /** Other threads' turns that ran in the same folder at the same time. */
  alongside({ threadId, at, endedAt }: EndedCheckpoint, cwd: string): StoredCheckpoint[] {
    const sql = `${SELECT} WHERE thread_id IN (SELECT id FROM threads WHERE cwd = ? AND id != ?)
      AND kind = 'turn' AND at < ? AND (ended_at IS NULL OR ended_at > ?)`;
    return this.database.all(sql, cwd, threadId, endedAt, at);
  }

  /** Those that a crash has left open, though their turns are over. */
  abandoned(): StoredCheckpoint[] {
    return this.database.all(
      `${SELECT} WHERE tree_after IS NULL AND (thread_id, number) NOT IN (SELECT thread_id, number FROM turns WHERE state != 'ended')`,
    );
  }

  /** For a discard, an undo or a redo. They count down from -1, which leaves no gap among the turns. */
  nextOwnNumber(threadId: string): number {
    const sql = "SELECT min(number) AS last FROM checkpoints WHERE thread_id = ? AND number < 0";
    return (this.database.get<{ last: number | null }>(sql, threadId)?.last ?? 0) - 1;
  }

  begin(beginning: Beginning): void {
    const sql = `INSERT INTO checkpoints (thread_id, number, kind, label, tree_before, extras_before, at)
      VALUES (:threadId, :number, :kind, :label, :before, :extrasBefore, :at)`;
    this.database.run(sql, beginning);
  }

  end({ threadId, number }: Beginning, ending: Ending): void {
    const sql = `UPDATE checkpoints SET label = :label, tree_after = :after, extras_after = :extrasAfter, ended_at = :endedAt,
      file_count = :fileCount, additions = :additions, deletions = :deletions
      WHERE thread_id = :threadId AND number = :number`;
    this.database.run(sql, { ...ending, threadId, number });
  }

  /** Stores an edit with the thread's checkpoint that is open, if one is. */
  addHandEdit(threadId: string, edit: HandEdit): void {
    const sql = `UPDATE checkpoints SET hand_edits = json_insert(hand_edits, '$[#]', json(?))
      WHERE thread_id = ? AND tree_after IS NULL`;
    this.database.run(sql, JSON.stringify(edit), threadId);
  }

  hasOpen(threadId: string): boolean {
    const sql = "SELECT 1 FROM checkpoints WHERE thread_id = ? AND tree_after IS NULL";
    return this.database.get(sql, threadId) !== undefined;
  }

  add(checkpoint: EndedCheckpoint): void {
    const sql = `INSERT INTO checkpoints (thread_id, number, kind, label, tree_before, tree_after, extras_before, extras_after,
        at, ended_at, file_count, additions, deletions, undone_by, hand_edits)
      VALUES (:threadId, :number, :kind, :label, :before, :after, :extrasBefore, :extrasAfter,
        :at, :endedAt, :fileCount, :additions, :deletions, :undoneBy, :handEdits)`;
    this.database.run(sql, checkpoint);
  }

  setUndoneBy({ threadId, number }: Beginning, undo: number | null): void {
    const sql = "UPDATE checkpoints SET undone_by = ? WHERE thread_id = ? AND number = ?";
    this.database.run(sql, undo, threadId, number);
  }

  /** An undo that changed nothing has undone nothing. */
  remove({ threadId, number }: TurnKey): void {
    this.database.run(
      "UPDATE checkpoints SET undone_by = NULL WHERE thread_id = ? AND undone_by = ?",
      threadId,
      number,
    );
    this.database.run("DELETE FROM checkpoints WHERE thread_id = ? AND number = ?", threadId, number);
  }

  removeAll(threadId: string): void {
    this.database.run("DELETE FROM checkpoints WHERE thread_id = ?", threadId);
  }
}

import type { QuestionValues } from "@trestle/protocol/question";
import type { Approval, ApprovalOption } from "@trestle/protocol/transcript";
import type { PendingRequest } from "@trestle/protocol/turn";
import type { Database } from "../platform/database.ts";

export interface StoredRequest extends PendingRequest {
  threadId: string;
  turn: number;
  /** The transcript item that shows it. */
  item: number;
  /** None for a question. */
  options: ApprovalOption[];
  /** What its agent knows it by. */
  ticket: string;
}

export interface Settlement {
  state: Exclude<Approval["state"], "pending">;
  optionId?: string;
  by?: Approval["by"];
  /** A question's answers, without the secret ones. */
  values?: QuestionValues;
}

/** What agents have asked the user, and what became of it. */
export class RequestStore {
  constructor(private readonly database: Database) {}

  /** Oldest first. */
  pending(threadId: string): StoredRequest[] {
    const sql = `SELECT id, thread_id AS threadId, turn, kind, title, item, options, ticket FROM requests
      WHERE thread_id = ? AND state = 'pending' ORDER BY position`;
    return this.database
      .all<Omit<StoredRequest, "options"> & { options: string }>(sql, threadId)
      .map((row) => ({ ...row, options: JSON.parse(row.options) as ApprovalOption[] }));
  }

  add(request: StoredRequest): void {
    this.database.run(
      `INSERT INTO requests (id, thread_id, turn, kind, title, item, options, ticket, state, asked_at)
       VALUES (:id, :threadId, :turn, :kind, :title, :item, :options, :ticket, 'pending', :now)`,
      { ...request, options: JSON.stringify(request.options), now: Date.now() },
    );
  }

  settle(id: string, { state, ...answer }: Settlement): void {
    const sql = "UPDATE requests SET state = ?, answer = ?, answered_at = ? WHERE id = ?";
    this.database.run(sql, state, JSON.stringify(answer), Date.now(), id);
  }
}

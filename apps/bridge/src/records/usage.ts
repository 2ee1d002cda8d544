import type { ContextUsage } from "@trestle/protocol/thread";
import type { TurnTokens, UsageSlice } from "@trestle/protocol/usage";
import type { Database } from "../platform/database.ts";
import type { TurnKey } from "./turns.ts";

// Every time zone's midnight falls on a quarter of an hour, so clients can add slices up to their own days.
const SLICE_MS = 15 * 60_000;
const LATEST = "id = (SELECT max(id) FROM turn_usage WHERE thread_id = :threadId)";

/** What agents report about each turn. What they leave out stays null. */
export class UsageLedger {
  constructor(private readonly database: Database) {}

  /** Does nothing for a turn that has its row. */
  beginTurn(turn: TurnKey, conversation: string): void {
    const sql = `INSERT INTO turn_usage (thread_id, turn, conversation, at) SELECT :threadId, :number, :conversation, :now
      WHERE NOT EXISTS (SELECT 1 FROM turn_usage WHERE ${LATEST} AND turn = :number)`;
    this.database.run(sql, { ...turn, conversation, now: Date.now() });
  }

  noteTokens(threadId: string, tokens: TurnTokens): void {
    const sql = `UPDATE turn_usage SET input_tokens = :input, output_tokens = :output WHERE ${LATEST}`;
    this.database.run(sql, { ...tokens, threadId });
  }

  noteContext(threadId: string, { usedTokens, cost }: ContextUsage): void {
    const sql = `UPDATE turn_usage SET peak_context = max(coalesce(peak_context, 0), :usedTokens) WHERE ${LATEST}`;
    this.database.run(sql, { usedTokens, threadId });
    if (!cost) return;
    // Agents report a conversation's running total. One that has dropped was started again from zero.
    const last = this.database.get<{ total: number }>(
      `SELECT cost_total AS total FROM turn_usage WHERE thread_id = :threadId AND currency = :currency
         AND conversation = (SELECT conversation FROM turn_usage WHERE ${LATEST}) ORDER BY id DESC LIMIT 1`,
      { threadId, currency: cost.currency },
    );
    const added = last && last.total <= cost.amount ? cost.amount - last.total : cost.amount;
    this.database.run(
      `UPDATE turn_usage SET cost = coalesce(cost, 0) + :added, cost_total = :amount, currency = :currency WHERE ${LATEST}`,
      { ...cost, added, threadId },
    );
  }

  since(time: number): UsageSlice[] {
    return this.database.all(
      `SELECT at / ${SLICE_MS} * ${SLICE_MS} AS at, project_id AS projectId, name AS projectName, provider, currency,
         count(*) AS turns,
         count(input_tokens) AS turnsWithTokens, sum(input_tokens) AS inputTokens, sum(output_tokens) AS outputTokens,
         count(cost) AS turnsWithCost, sum(cost) AS cost,
         count(peak_context) AS turnsWithContext, max(peak_context) AS peakContext
       FROM turn_usage JOIN threads ON threads.id = thread_id JOIN projects ON projects.id = project_id
       WHERE at >= ? GROUP BY 1, project_id, provider, currency`,
      time,
    );
  }
}

import type { Marks } from "@trestle/plugin-host/model/threads-and-tasks";
import type { RunCompleted } from "@trestle/protocol/plugin-api/members";
import type { Database } from "../../platform/database.ts";
import type { EventStream } from "../../records/events.ts";
import type { TurnStore } from "../../records/turns.ts";

/** For a plugin that stays off. */
const KEPT_TURNS = 100_000;
const KEY_LIFETIME_MS = 30 * 86_400_000;

type Kind = "turns" | "schedule" | "key";

export class PluginMarks implements Marks {
  constructor(
    private readonly database: Database,
    events: EventStream,
    turns: TurnStore,
  ) {
    events.follow("plugin-turns", (change) => {
      if (change.type !== "turn-ended" || !database.get("SELECT 1 FROM plugin_marks WHERE kind = 'turns'"))
        return;
      const { thread, turn: number, outcome, at } = change;
      const turn: RunCompleted = {
        ...{ threadId: thread.id, projectId: thread.projectId, turn: number, status: outcome },
        startedAt: new Date(turns.find({ threadId: thread.id, number })?.startedAt ?? at).toISOString(),
        completedAt: new Date(at).toISOString(),
      };
      database.run("INSERT INTO ended_turns (turn) VALUES (?)", JSON.stringify(turn));
      database.run(
        `DELETE FROM ended_turns WHERE position <=
           max((SELECT min(value) FROM plugin_marks WHERE kind = 'turns'), (SELECT max(position) FROM ended_turns) - ?)`,
        KEPT_TURNS,
      );
    });
  }

  nextTurn(pluginId: string): { position: number; turn: RunCompleted } | undefined {
    const { database } = this;
    const heard = this.get("turns", pluginId, "");
    if (heard === undefined) {
      const last = database.get<{ last: number | null }>("SELECT max(position) AS last FROM ended_turns");
      return void this.heardTurn(pluginId, last?.last ?? 0);
    }
    const sql = "SELECT * FROM ended_turns WHERE position > ? ORDER BY position LIMIT 1";
    const row = database.get<{ position: number; turn: string }>(sql, heard);
    return row && { position: row.position, turn: JSON.parse(row.turn) as RunCompleted };
  }

  heardTurn(pluginId: string, position: number): void {
    this.set("turns", pluginId, "", position);
  }

  lastRun(pluginId: string, schedule: string): number | undefined {
    return this.get("schedule", pluginId, schedule);
  }

  ran(pluginId: string, schedule: string, at: number): void {
    this.set("schedule", pluginId, schedule, at);
  }

  hasUsed(pluginId: string, key: string): boolean {
    return this.get("key", pluginId, key) !== undefined;
  }

  used(pluginId: string, key: string): void {
    this.database.run(
      "DELETE FROM plugin_marks WHERE kind = 'key' AND value < ?",
      Date.now() - KEY_LIFETIME_MS,
    );
    this.set("key", pluginId, key, Date.now());
  }

  forget(pluginId: string): void {
    this.database.run("DELETE FROM plugin_marks WHERE plugin_id = ?", pluginId);
  }

  private get(...key: [kind: Kind, pluginId: string, name: string]): number | undefined {
    const sql = "SELECT value FROM plugin_marks WHERE kind = ? AND plugin_id = ? AND name = ?";
    return this.database.get<{ value: number }>(sql, ...key)?.value;
  }

  private set(...row: [kind: Kind, pluginId: string, name: string, value: number]): void {
    this.database.run("INSERT OR REPLACE INTO plugin_marks VALUES (?, ?, ?, ?)", ...row);
  }
}

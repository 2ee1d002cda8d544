import type { AgentRecords } from "@trestle/plugin-host/model/threads-and-tasks";
import type { Thread } from "@trestle/protocol/thread";
import type { Database } from "../../platform/database.ts";

const OF_PLUGIN = "provider GLOB ? || ':*'";

export class PluginAgentRecords implements AgentRecords {
  constructor(private readonly database: Database) {}

  threadsOf(pluginId: string): Pick<Thread, "id" | "provider" | "status">[] {
    const sql = `SELECT id, provider, status FROM threads WHERE ${OF_PLUGIN} AND status != 'destroyed' ORDER BY created_at`;
    return this.database.all(sql, pluginId);
  }

  destroyedOf(pluginId: string): string[] {
    const sql = `SELECT id FROM threads WHERE ${OF_PLUGIN} AND status = 'destroyed' ORDER BY updated_at DESC`;
    return this.database.all<{ id: string }>(sql, pluginId).map(({ id }) => id);
  }

  lastSeq(threadId: string): number {
    const sql = "SELECT event_seq AS seq FROM threads WHERE id = ?";
    return this.database.get<{ seq: number }>(sql, threadId)?.seq ?? 0;
  }

  saveSeq(threadId: string, seq: number): void {
    this.database.run("UPDATE threads SET event_seq = ? WHERE id = ?", seq, threadId);
  }

  /** With its data gone, the plugin counts from the beginning if it is installed again. */
  forget(pluginId: string): void {
    this.database.run(`UPDATE threads SET event_seq = 0 WHERE ${OF_PLUGIN}`, pluginId);
  }
}

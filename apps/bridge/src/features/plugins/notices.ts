import { randomUUID } from "node:crypto";
import { LIMITS } from "@trestle/protocol/limits";
import type { NoticeBody, PluginNotice } from "@trestle/protocol/plugin-requests";
import { Changes } from "@trestle/system/changes";
import type { Database } from "../../platform/database.ts";
import type { EventStream } from "../../records/events.ts";

const completionId = (threadId: string): string => `completion:${threadId}`;

/** What plugins have to tell the owner. It is stored, since plugins also work while no browser is open. */
export class PluginNotices {
  readonly changes = new Changes();

  constructor(
    private readonly database: Database,
    events: EventStream,
  ) {
    events.follow("plugin-notices", (change) => {
      if (change.type === "thread" && ["archived", "destroyed"].includes(change.thread.status))
        this.dismiss(completionId(change.thread.id));
    });
  }

  /** Oldest first. */
  list(): PluginNotice[] {
    return this.database
      .all<{ notice: string }>("SELECT notice FROM plugin_notices ORDER BY rowid")
      .map(({ notice }) => JSON.parse(notice) as PluginNotice);
  }

  /** A thread has one completion prompt, however often it is asked for. */
  add(pluginId: string, body: NoticeBody): void {
    const id = body.kind === "completion" ? completionId(body.threadId) : randomUUID();
    const notice: PluginNotice = { id, pluginId, ...body };
    this.database.run(
      "INSERT INTO plugin_notices VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET notice = excluded.notice",
      id,
      pluginId,
      JSON.stringify(notice),
    );
    this.database.run(
      `DELETE FROM plugin_notices WHERE rowid IN
         (SELECT rowid FROM plugin_notices WHERE plugin_id = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)`,
      pluginId,
      LIMITS.noticesPerPlugin,
    );
    this.changes.notify();
  }

  dismiss(id: string): void {
    if (this.database.run("DELETE FROM plugin_notices WHERE id = ?", id) > 0) this.changes.notify();
  }

  forget(pluginId: string): void {
    this.database.run("DELETE FROM plugin_notices WHERE plugin_id = ?", pluginId);
    this.changes.notify();
  }
}

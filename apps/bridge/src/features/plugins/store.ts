import type { PluginRecord, RecordStore, ValueStore } from "@trestle/plugin-host/model/workbench";
import type { Database } from "../../platform/database.ts";

type History = Pick<
  PluginRecord,
  "previous" | "snapshot" | "unproven" | "failedVersion" | "agreedNeeds" | "confinement"
>;

type Row = Omit<PluginRecord, "linked" | "enabled" | "granted" | keyof History> & {
  linked: number;
  enabled: number;
  granted: string;
  history: string;
};

export class PluginRecords implements RecordStore {
  constructor(private readonly database: Database) {}

  list(): PluginRecord[] {
    return this.database.all<Row>("SELECT * FROM plugins ORDER BY id").map(({ history, ...row }) => ({
      ...row,
      ...(JSON.parse(history) as History),
      linked: row.linked === 1,
      enabled: row.enabled === 1,
      granted: JSON.parse(row.granted),
    }));
  }

  save({
    previous,
    snapshot,
    unproven,
    failedVersion,
    agreedNeeds,
    confinement,
    ...record
  }: PluginRecord): void {
    this.database.run(
      `INSERT OR REPLACE INTO plugins
       VALUES (:id, :name, :version, :format, :linked, :location, :enabled, :halted, :revision, :granted, :history)`,
      {
        ...record,
        linked: Number(record.linked),
        enabled: Number(record.enabled),
        granted: JSON.stringify(record.granted),
        history: JSON.stringify({ previous, snapshot, unproven, failedVersion, agreedNeeds, confinement }),
      },
    );
  }

  remove(id: string): void {
    this.database.run("DELETE FROM plugins WHERE id = ?", id);
  }
}

export class PluginStorage implements ValueStore {
  constructor(private readonly database: Database) {}

  get(pluginId: string, key: string): string | null {
    const sql = "SELECT value FROM plugin_storage WHERE plugin_id = ? AND key = ?";
    return this.database.get<{ value: string }>(sql, pluginId, key)?.value ?? null;
  }

  set(pluginId: string, key: string, json: string): void {
    this.database.run("INSERT OR REPLACE INTO plugin_storage VALUES (?, ?, ?)", pluginId, key, json);
  }

  delete(pluginId: string, key: string): void {
    this.database.run("DELETE FROM plugin_storage WHERE plugin_id = ? AND key = ?", pluginId, key);
  }

  /** A range, not LIKE, which has wildcards and ignores case. No UTF-8 text holds the byte FF. */
  keys(pluginId: string, prefix: string): string[] {
    const sql = "SELECT key FROM plugin_storage WHERE plugin_id = ? AND key >= ? AND key < ? || x'FF'";
    return this.database
      .all<{ key: string }>(sql, pluginId, prefix, prefix)
      .map(({ key }) => key)
      .sort();
  }

  clear(pluginId: string): void {
    this.database.run("DELETE FROM plugin_storage WHERE plugin_id = ?", pluginId);
  }
}

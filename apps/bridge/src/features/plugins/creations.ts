import type { TaskCreation, TaskCreationStore } from "@trestle/plugin-host/model/threads-and-tasks";
import type { Database } from "../../platform/database.ts";

const parse = ({ creation }: { creation: string }): TaskCreation => JSON.parse(creation) as TaskCreation;

const toRow = (creation: TaskCreation): object => ({
  pluginId: creation.pluginId,
  operationId: creation.operationId,
  pending: Number(creation.start?.state === "pending"),
  creation: JSON.stringify(creation),
});

export class PluginCreations implements TaskCreationStore {
  constructor(private readonly database: Database) {}

  find(pluginId: string, operationId: string): TaskCreation | undefined {
    const sql = "SELECT creation FROM plugin_creations WHERE plugin_id = ? AND operation_id = ?";
    const row = this.database.get<{ creation: string }>(sql, pluginId, operationId);
    return row && parse(row);
  }

  pending(): TaskCreation[] {
    return this.database
      .all<{ creation: string }>("SELECT creation FROM plugin_creations WHERE pending")
      .map(parse);
  }

  insert(creation: TaskCreation): void {
    const sql = "INSERT INTO plugin_creations VALUES (:pluginId, :operationId, :pending, :creation)";
    this.database.run(sql, toRow(creation));
  }

  update(creation: TaskCreation): void {
    this.database.run(
      `UPDATE plugin_creations SET pending = :pending, creation = :creation
       WHERE plugin_id = :pluginId AND operation_id = :operationId`,
      toRow(creation),
    );
  }

  forget(pluginId: string): void {
    this.database.run("DELETE FROM plugin_creations WHERE plugin_id = ?", pluginId);
  }
}

import type { SyncedChange, SyncedTasks } from "@trestle/plugin-host/model/threads-and-tasks";
import type { Task } from "@trestle/protocol/task";
import type { Database } from "../../platform/database.ts";
import type { Tasks } from "../tasks/tasks.ts";

export class PluginSyncedTasks implements SyncedTasks {
  constructor(
    private readonly database: Database,
    private readonly tasks: Tasks,
  ) {}

  ownerOf(key: string): string | null | undefined {
    const sql = "SELECT synced_by AS owner FROM tasks WHERE key = ?";
    return this.database.get<{ owner: string | null }>(sql, key)?.owner;
  }

  save(pluginId: string, key: string, { status, projectId, ...edit }: SyncedChange): Task {
    const { tasks } = this;
    return this.database.transaction(() => {
      if (tasks.find(key)) {
        const edited = tasks.edit(key, edit, "plugin");
        return status ? tasks.move({ key, status }, "plugin") : edited;
      }
      const task = tasks.mirror(key, projectId, { title: key, ...edit, status }, "plugin");
      this.database.run("UPDATE tasks SET synced_by = ? WHERE key = ?", pluginId, key);
      return task;
    });
  }
}

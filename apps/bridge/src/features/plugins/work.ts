import { randomUUID } from "node:crypto";
import type { Work } from "@trestle/plugin-host/work";
import type { Services } from "../../main/services.ts";
import type { Database } from "../../platform/database.ts";
import { PluginAgentRecords } from "./agent-records.ts";
import { PluginCreations } from "./creations.ts";
import { PluginSyncedTasks } from "./synced-tasks.ts";

type Dependencies = Pick<
  Services,
  | "conversations"
  | "events"
  | "pluginNotices"
  | "projects"
  | "providers"
  | "tasks"
  | "taskWork"
  | "threads"
  | "transcripts"
>;

/** `use` is a function, because these services are built after the plugin host, whose providers they run. */
export function createWork(database: Database, use: () => Dependencies): Work {
  const creations = new PluginCreations(database);
  const agents = new PluginAgentRecords(database);
  return {
    agents,
    creations,
    synced: new PluginSyncedTasks(database, () => use().tasks),
    projects: () => use().projects.list(),
    threads: () => use().threads.list(),
    findThread: (id) => use().threads.find(id),
    providers: async () =>
      (await use().providers.list()).map(({ key, label, available, custom, isDefault, plugin }) => ({
        key,
        label,
        isDefault,
        offered: available || custom,
        autoApprove: plugin?.autoApprove ?? true,
      })),
    prompt: (threadId, text) =>
      use().conversations.send(threadId, { id: randomUUID(), text, attachments: [] }),
    advise(threadId, notice) {
      const { transcripts } = use();
      // A plugin that polls may say the same thing on every round.
      const last = transcripts.page(threadId).items.at(-1)?.body;
      const repeated = last?.type === "notice" && last.text === notice.text && last.level === notice.level;
      if (!repeated) transcripts.notice(threadId, { ...notice, advisory: true });
    },
    tellOwner: (pluginId, notice) => use().pluginNotices.add(pluginId, notice),
    findTask: (key) => use().tasks.find(key),
    hasThread: (taskKey) => use().threads.listFor(taskKey).length > 0,
    createTask: (task, request) =>
      database.transaction(() => {
        const creation = { ...request, task: use().tasks.create(task, "plugin") };
        creations.insert(creation);
        return creation;
      }),
    moveTask: (key, status) => use().tasks.move({ key, status }, "plugin"),
    startTask: (start) => use().taskWork.start(start),
    forget(pluginId) {
      agents.forget(pluginId);
      creations.forget(pluginId);
      use().pluginNotices.forget(pluginId);
    },
    listen: (listener) => use().events.listen(listener),
  };
}

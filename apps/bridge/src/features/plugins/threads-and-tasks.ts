import { randomUUID } from "node:crypto";
import type { ThreadsAndTasks } from "@trestle/plugin-host/model/threads-and-tasks";
import type { Providers } from "../../agents/providers/providers.ts";
import type { Database } from "../../platform/database.ts";
import type { EventStream } from "../../records/events.ts";
import type { Projects } from "../../records/projects/projects.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TurnStore } from "../../records/turns.ts";
import type { TaskLauncher } from "../tasks/launcher.ts";
import type { Tasks } from "../tasks/tasks.ts";
import { PluginAgentRecords } from "./agent-records.ts";
import { PluginCreations } from "./creations.ts";
import { PluginMarks } from "./marks.ts";
import type { PluginNotices } from "./notices.ts";
import { PluginSyncedTasks } from "./synced-tasks.ts";
import { createThreadControl, type ThreadServices } from "./thread-control.ts";

/** These run the providers that plugins bring, so they are built after the plugin host. */
interface BuiltLater extends ThreadServices {
  providers: Providers;
  taskLauncher: TaskLauncher;
}

export function createThreadsAndTasks(
  database: Database,
  events: EventStream,
  notices: PluginNotices,
  projects: Projects,
  tasks: Tasks,
  threads: Threads,
  transcripts: Transcripts,
  turns: TurnStore,
  later: () => BuiltLater,
): ThreadsAndTasks {
  const creations = new PluginCreations(database);
  const agents = new PluginAgentRecords(database);
  const marks = new PluginMarks(database, events, turns);
  return {
    marks,
    control: createThreadControl(threads, transcripts, later),
    agents,
    creations,
    synced: new PluginSyncedTasks(database, tasks),
    projects: () => projects.list(),
    threads: () => threads.list(),
    findThread: (id) => threads.find(id),
    providers: async () =>
      (await later().providers.list()).map(({ key, label, available, custom, isDefault, plugin }) => ({
        key,
        label,
        isDefault,
        offered: available || custom,
        autoApprove: plugin?.autoApprove ?? true,
      })),
    prompt: (threadId, text) =>
      later().conversations.send(threadId, { id: randomUUID(), text, attachments: [] }),
    advise(threadId, notice) {
      // A plugin that polls may say the same thing on every round.
      const last = transcripts.page(threadId).items.at(-1)?.body;
      const repeated = last?.type === "notice" && last.text === notice.text && last.level === notice.level;
      if (!repeated) transcripts.notice(threadId, { ...notice, advisory: true });
    },
    tellOwner: (pluginId, notice) => notices.add(pluginId, notice),
    findTask: (key) => tasks.find(key),
    hasThread: (taskKey) => threads.listFor(taskKey).length > 0,
    createTask: (task, request) =>
      database.transaction(() => {
        const creation = { ...request, task: tasks.create(task, "plugin") };
        creations.insert(creation);
        return creation;
      }),
    moveTask: (key, status) => tasks.move({ key, status }, "plugin"),
    startTask: (start) => later().taskLauncher.start(start),
    forget(pluginId) {
      agents.forget(pluginId);
      creations.forget(pluginId);
      marks.forget(pluginId);
      notices.forget(pluginId);
    },
    listen: (listener) => events.listen(listener),
  };
}

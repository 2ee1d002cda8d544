import type { BackendSandbox } from "@trestle/plugin-host/model/sandbox";
import type { ThreadsAndTasks } from "@trestle/plugin-host/model/threads-and-tasks";
import type { Workbench } from "@trestle/plugin-host/model/workbench";
import { expandHome, resolveLinks } from "@trestle/system/files";
import type { HomePaths } from "@trestle/system/home";
import type { ProcessGroups } from "@trestle/system/process-groups";
import type { Config } from "../../platform/config.ts";
import type { Database } from "../../platform/database.ts";
import { WORKER_SCRIPT } from "../../platform/installation.ts";
import type { Logger } from "../../platform/log.ts";
import type { Environment } from "../../records/environment.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { SearchPath } from "../../runtime/search-path.ts";
import { unignoredFiles } from "../../workspace/files/ignored.ts";
import { PluginRecords, PluginStorage } from "./store.ts";

/** The bridge, as the plugin host sees it. */
export function createWorkbench(
  config: Config,
  database: Database,
  environment: Environment,
  log: Logger,
  paths: HomePaths,
  processes: ProcessGroups,
  sandbox: BackendSandbox,
  searchPath: SearchPath,
  threads: Threads,
  threadsAndTasks: ThreadsAndTasks,
): Workbench {
  return {
    ...threadsAndTasks,
    environmentId: environment.id,
    // A confined plugin cannot follow a link on the way to its own folders.
    folder: resolveLinks(paths.plugins),
    processes,
    sandbox,
    records: new PluginRecords(database),
    storage: new PluginStorage(database),
    workerScript: WORKER_SCRIPT,
    workerNode() {
      // Read afresh, so that following an error's advice takes a reload of the plugin and not of the bridge.
      try {
        config.reload();
      } catch (error) {
        log.warn({ err: error }, "kept the last good config");
      }
      return expandHome(config.current.plugin_node ?? process.execPath);
    },
    deadlines: () => config.current.deadlines,
    variables: async () => ({ ...(await searchPath.environment()), TRESTLE_TOKEN: undefined }),
    locateThread(threadId) {
      const thread = threads.find(threadId);
      if (!thread) return threads.wasEverMade(threadId) ? "project-removed" : "unknown";
      return thread.status === "destroyed" ? "unknown" : { folder: thread.cwd };
    },
    // Outside a repository git fails, and nothing marks a file as fit for guests.
    filesForGuests: (folder, path) => unignoredFiles(folder, path).catch(() => []),
    reportError: (error) => log.error({ err: error }, "plugin host failed"),
  };
}

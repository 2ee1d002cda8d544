import type { Workbench } from "@trestle/plugin-host/workbench";
import { expandHome } from "@trestle/system/files";
import { unignoredFiles } from "../../workspace/files/ignored.ts";
import { WORKER_SCRIPT } from "../../platform/installation.ts";
import type { Services } from "../../main/services.ts";
import type { Database } from "../../platform/database.ts";
import { PluginRecords, PluginStorage } from "./store.ts";

type Dependencies = Pick<
  Services,
  "config" | "environment" | "log" | "paths" | "processes" | "searchPath" | "threads"
> & { database: Database; work: Workbench["work"] };

/** The bridge, as the plugin host sees it. */
export function createWorkbench(use: Dependencies): Workbench {
  const { config, database, log, searchPath, threads } = use;
  return {
    environmentId: use.environment.id,
    folder: use.paths.plugins,
    processes: use.processes,
    records: new PluginRecords(database),
    storage: new PluginStorage(database),
    work: use.work,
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
    variables: async () => ({ ...process.env, PATH: await searchPath.value(), TRESTLE_TOKEN: undefined }),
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

import { randomUUID } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { Deadlines } from "@trestle/protocol/deadlines";
import { messageOf } from "@trestle/protocol/refusal";
import { ProcessGroups } from "@trestle/system/process-groups";
import type { DescribedFolder } from "../formats/formats.ts";
import { HostedPlugin } from "../host/hosted-plugin.ts";
import { newRecord } from "../host/packages/bundled.ts";
import { PackageStore } from "../host/packages/store.ts";
import { memoryStorage } from "../model/memory-storage.ts";
import type { Workbench } from "../model/workbench.ts";
import { ThreadStarter } from "../operations/thread-starter.ts";
import { createMemoryThreadsAndTasks, type MemoryThreadsAndTasks } from "./memory-threads-and-tasks.ts";

/** A plugin as the host holds it, with a workbench in memory in place of the bridge. */
export interface PluginUnderTest {
  plugin: HostedPlugin;
  sample: MemoryThreadsAndTasks["sample"];
  /** Ends every process that is left. */
  clear(): Promise<void>;
}

/** Everything that is written goes below `folder`. */
export async function prepareUnderTest(
  description: DescribedFolder,
  folder: string,
  workerScript: string,
): Promise<PluginUnderTest> {
  const project = join(folder, "project");
  const ledger = join(folder, "processes");
  await mkdir(project);
  const { sample, ...threadsAndTasks } = createMemoryThreadsAndTasks(project, (text) =>
    plugin.log.add("info", text),
  );
  const workbench: Workbench = {
    environmentId: randomUUID(),
    folder,
    processes: new ProcessGroups(ledger),
    workerScript,
    workerNode: () => process.execPath,
    deadlines: () => Deadlines.parse({}),
    variables: async () => ({ ...process.env, TRESTLE_TOKEN: undefined }),
    records: { list: () => [plugin.record], save() {}, remove() {} },
    storage: memoryStorage(),
    ...threadsAndTasks,
    locateThread: (id) => (workbench.findThread(id) ? { folder: project } : "unknown"),
    reportError: (error) => plugin.log.add("error", messageOf(error)),
  };
  const plugin: HostedPlugin = new HostedPlugin(
    newRecord(description, { linked: true, location: description.root }),
    {
      workbench,
      bundled: new Map(),
      packages: new PackageStore(folder),
      threadStarter: new ThreadStarter(workbench, () => plugin),
      // The test starts the backend itself, since a supervisor would hide a crash by restarting it.
      mayRun: false,
      refuseClash() {},
      onChange() {},
      onEdit() {},
    },
  );
  plugin.description = description;
  plugin.settings.load(description.settings);
  return { plugin, sample, clear: () => workbench.processes.endAll() };
}

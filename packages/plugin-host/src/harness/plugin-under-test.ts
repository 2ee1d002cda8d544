import { randomUUID } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "@trestle/protocol/refusal";
import { ProcessGroups } from "@trestle/system/process-groups";
import { HostedPlugin } from "../host/hosted-plugin.ts";
import { newRecord } from "../host/packages/bundled.ts";
import { PackageStore } from "../host/packages/store.ts";
import type { Description } from "../model/description.ts";
import type { ValueStore, Workbench } from "../model/workbench.ts";
import { Starts } from "../operations/thread-starter.ts";
import { createMemoryWork, type MemoryWork } from "./memory-threads-and-tasks.ts";

/** A plugin as the host holds it, with a workbench in memory in place of the bridge. */
export interface Stage {
  plugin: HostedPlugin;
  work: MemoryWork;
  /** Ends every process that is left. */
  clear(): Promise<void>;
}

/** Everything that is written goes below `folder`. */
export async function setStage(
  description: Description,
  folder: string,
  workerScript: string,
): Promise<Stage> {
  const project = join(folder, "project");
  const ledger = join(folder, "processes");
  await mkdir(project);
  const work = createMemoryWork(project, (text) => plugin.log.add("info", text));
  const workbench: Workbench = {
    environmentId: randomUUID(),
    folder,
    processes: new ProcessGroups(ledger),
    workerScript,
    workerNode: () => process.execPath,
    variables: async () => ({ ...process.env, TRESTLE_TOKEN: undefined }),
    records: { list: () => [plugin.record], save() {}, remove() {} },
    storage: memoryStorage(),
    work,
    locateThread: (id) => (work.findThread(id) ? { folder: project } : "unknown"),
    reportError: (error) => plugin.log.add("error", messageOf(error)),
  };
  const plugin: HostedPlugin = new HostedPlugin(
    newRecord(description, { linked: true, location: description.root }),
    {
      workbench,
      bundled: new Map(),
      packages: new PackageStore(folder),
      starts: new Starts(workbench, () => plugin),
      // The test starts the backend itself, since a supervisor would hide a crash by restarting it.
      mayRun: false,
      refuseClash() {},
      onChange() {},
      onEdit() {},
    },
  );
  plugin.description = description;
  plugin.settings.load(description.settings);
  return { plugin, work, clear: () => workbench.processes.endAll() };
}

function memoryStorage(): ValueStore {
  const values = new Map<string, string>();
  return {
    get: (_, key) => values.get(key) ?? null,
    set: (_, key, json) => void values.set(key, json),
    delete: (_, key) => void values.delete(key),
    keys: (_, prefix) => [...values.keys()].filter((key) => key.startsWith(prefix)).sort(),
    clear: () => values.clear(),
  };
}

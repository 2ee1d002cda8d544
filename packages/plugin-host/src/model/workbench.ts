import type { Deadlines } from "@trestle/protocol/deadlines";
import type { PluginFormat } from "@trestle/protocol/plugin";
import type { Grants, PluginConfinement } from "@trestle/protocol/sandbox";
import type { ProcessGroups } from "@trestle/system/process-groups";
import type { Capability } from "./capabilities.ts";
import type { BackendSandbox } from "./sandbox.ts";
import type { ThreadsAndTasks } from "./threads-and-tasks.ts";

/** All that the host knows of the program around it. */
export interface Workbench extends ThreadsAndTasks {
  environmentId: string;
  /** The host's own folder, for packages, data, secrets and logs. */
  folder: string;
  processes: ProcessGroups;
  /** Without one, as in a test, backends run as they are. */
  sandbox?: BackendSandbox;
  /** The built file that a worker process runs. */
  workerScript: string;
  /** The program that runs it. */
  workerNode(): string;
  deadlines(): Deadlines;
  /** The variables that a backend starts with. */
  variables(): Promise<NodeJS.ProcessEnv>;
  records: RecordStore;
  storage: ValueStore;
  /** Where a thread works. A destroyed one is unknown. */
  locateThread(threadId: string): { folder: string } | "unknown" | "project-removed";
  /** The files at or below `path` that a guest may read, as paths from `folder`. Without it, there are none. */
  filesForGuests?(folder: string, path: string): Promise<string[]>;
  /** For failures that no caller is waiting to hear of. */
  reportError(error: unknown): void;
}

/** What is remembered of a plugin between runs. */
export interface PluginRecord {
  id: string;
  /** As last read, so that a plugin with a broken manifest still has a row. */
  name: string;
  version: string;
  format: PluginFormat;
  linked: boolean;
  /** A linked plugin's folder, an installed package's hash, or `BUNDLED`. */
  location: string;
  enabled: boolean;
  /** Why the supervisor gave it up. It stays off until the user acts. */
  halted: string | null;
  /** The capabilities that it had when it was last on. Null until then. */
  granted: Capability[] | null;
  /** The needs that it declared then. Null if it declared none. */
  agreedNeeds: Grants | null;
  /** The user's own choice of what it may use. */
  confinement: PluginConfinement | null;
  revision: string;
  /** The record that its last update replaced. */
  previous: PluginRecord | null;
  /** Its settings and secrets as they were before an update. Loading the record puts them back. */
  snapshot: string | null;
  /** The parts that have not started since the update. If one fails to, `previous` returns. */
  unproven: ("backend" | "ui")[];
  /** The version that it has come back from by itself. */
  failedVersion: string | null;
}

export interface RecordStore {
  list(): PluginRecord[];
  save(record: PluginRecord): void;
  remove(id: string): void;
}

/** Each plugin's keys, with their values as JSON text. */
export interface ValueStore {
  get(pluginId: string, key: string): string | null;
  set(pluginId: string, key: string, json: string): void;
  delete(pluginId: string, key: string): void;
  keys(pluginId: string, prefix: string): string[];
  clear(pluginId: string): void;
}

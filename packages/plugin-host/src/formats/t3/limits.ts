import { KiB, MiB } from "@trestle/protocol/limits";

export const CLEANUP_DEADLINE_MS = 5000;

export const WORKER_LIMITS = {
  heapMiB: 512,
  valueBytes: 256 * KiB,
  toolResultBytes: MiB,
  storageKeyCharacters: 512,
  storageValueBytes: MiB,
  fileBytes: MiB,
  operationBytes: MiB,
  /** For a line of the log or an error, before the host hides secrets in it and cuts it further. */
  textCharacters: 16_000,
  tools: 32,
  toolNameCharacters: 64,
  toolDescriptionCharacters: 1000,
  toolSchemaCharacters: 4000,
  allToolsCharacters: 24_000,
} as const;

/** What a server half needs in order to hear each of `api.trestle`'s events. */
export const EVENT_CAPABILITIES = {
  task: "task-events",
  thread: "session-events",
  "turn-ended": "session-events",
  "files-changed": "session-events",
  action: "sessions.actions",
} as const;

/** How the log begins to tell of a deactivation that was not clean. */
export const UNCLEAN = {
  failed: "A cleanup failed:",
  late: "Its cleanups did not finish within 5 seconds, so its process was ended.",
} as const;

export const fullToolName = (pluginId: string, name: string): string => `plg_${pluginId}_${name}`;

import { messageOf } from "@trestle/protocol/refusal";
import type { BackendContext } from "../../model/backend.ts";
import type { Workbench } from "../../model/workbench.ts";
import { type Failure, OperationError } from "../../operations/errors.ts";
import { PluginApiError } from "./api-error.ts";
import type { WorkerRequest } from "./messages.ts";
import { listEntries, readWorkspaceFile, type View } from "./workspace.ts";

const TRESTLE_CODES: Record<Failure, string> = {
  unknown: "TrestleUnknownOperation",
  notGranted: "TrestleNotGranted",
  invalid: "TrestleInvalidParams",
  notYet: "TrestleNotYet",
  taken: "TrestleInvalidParams",
  failed: "TrestleFailed",
};

/** Narrow, because the SDK's test helpers supply it too. */
export interface WorkerRequestContext extends Pick<BackendContext, "perform"> {
  workbench: Pick<Workbench, "storage" | "locateThread" | "filesForGuests">;
}

/** Does what a worker asks of the host. It rejects only with a `PluginApiError`. */
export async function answerWorker(
  context: WorkerRequestContext,
  pluginId: string,
  operation: WorkerRequest,
): Promise<unknown> {
  const { workbench } = context;
  const { storage } = workbench;
  try {
    switch (operation.name) {
      case "storage.get":
        return storage.get(pluginId, operation.key);
      case "storage.set":
        return storage.set(pluginId, operation.key, operation.json);
      case "storage.delete":
        return storage.delete(pluginId, operation.key);
      case "storage.list":
        return storage.keys(pluginId, operation.key);
      case "workspace.listEntries":
        return await listEntries(viewFor(workbench, operation), operation.path);
      case "workspace.readFile":
        return await readWorkspaceFile(viewFor(workbench, operation), operation.path);
      case "trestle":
        return await context.perform(operation.operation, JSON.parse(operation.json));
    }
  } catch (error) {
    if (error instanceof PluginApiError) throw error;
    if (error instanceof OperationError)
      throw new PluginApiError(TRESTLE_CODES[error.failure], error.message);
    const code = operation.name.startsWith("storage") ? "PluginStoragePersistenceError" : "PluginApiFailure";
    throw new PluginApiError(code, `${operation.name} failed: ${messageOf(error)}`);
  }
}

function viewFor(
  workbench: WorkerRequestContext["workbench"],
  { threadId, forGuest }: { threadId: string; forGuest: boolean },
): View {
  const root = threadFolder(workbench, threadId);
  if (!forGuest) return { root };
  return { root, only: async (path) => (await workbench.filesForGuests?.(root, path)) ?? [] };
}

function threadFolder(workbench: WorkerRequestContext["workbench"], threadId: string): string {
  const place = workbench.locateThread(threadId);
  if (place === "unknown")
    throw new PluginApiError("PluginWorkspaceThreadNotFoundError", `There is no thread ${threadId}.`);
  if (place === "project-removed") {
    throw new PluginApiError("PluginWorkspaceProjectNotFoundError", "The thread's project has been removed.");
  }
  return place.folder;
}

import { messageOf, Refusal } from "@trestle/protocol/refusal";
import { type Asker, type Operation, OperationError, requireGrant } from "./operation.ts";
import { settingsOperations } from "./settings.ts";
import { syncOperations } from "./synced-tasks.ts";
import { taskOperations } from "./tasks.ts";
import { threadOperations } from "./threads.ts";

const OPERATIONS = new Map<string, Operation>(
  Object.entries({ ...settingsOperations, ...threadOperations, ...taskOperations, ...syncOperations }),
);

/** The one way in to host operations, for backends and UI alike. It rejects only with an `OperationError`. */
export async function performOperation(name: string, params: unknown, asker: Asker): Promise<unknown> {
  const found = OPERATIONS.get(name);
  if (!found) throw new OperationError("unknown", `There is no host method "${name.slice(0, 200)}".`);
  if (found.backendOnly && asker.via !== "backend")
    throw new OperationError("unknown", `"${name}" is for a plugin's backend, and not for its UI.`);
  requireGrant(asker, found.capability);
  try {
    return await found.run(params, asker);
  } catch (error) {
    if (error instanceof OperationError) throw error;
    const tooLarge = error instanceof Refusal && error.code === "PAYLOAD_TOO_LARGE";
    throw new OperationError(tooLarge ? "invalid" : "failed", messageOf(error));
  }
}

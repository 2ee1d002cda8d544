import { OperationError } from "../../../operations/errors.ts";
import type { Call } from "./call.ts";
import { controlCalls, registrationCalls } from "./members.ts";
import { settingsCalls } from "./settings.ts";
import { taskCalls } from "./tasks.ts";
import { threadCalls } from "./threads.ts";

const CALLS = new Map(
  Object.entries({ ...settingsCalls, ...threadCalls, ...taskCalls, ...controlCalls, ...registrationCalls }),
);

/** A sidecar's `host.*` callbacks, its UI and `api.trestle.call` all use these names. */
export const answerCall: Call = async (name, params, plugin) => {
  const found = CALLS.get(name);
  if (!found) throw new OperationError("unknown", `There is no host method "${name.slice(0, 200)}".`);
  return found(name, params, plugin);
};

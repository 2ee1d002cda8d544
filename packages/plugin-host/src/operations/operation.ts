import type { Described } from "@trestle/protocol/plugin-requests";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import type { Capability } from "../model/capabilities.ts";
import type { Registrations } from "../model/registrations.ts";
import type { Settings } from "../model/settings.ts";
import type { ThreadsAndTasks } from "../model/threads-and-tasks.ts";
import { OperationError } from "./errors.ts";
import type { ThreadStarter } from "./thread-starter.ts";

/** The plugin that asks for an operation, and what the operation can reach. */
export interface CallingPlugin {
  id: string;
  name: string;
  via: "backend" | "ui";
  capabilities: Capability[];
  registrations: Registrations;
  settings: Settings;
  threadStarter: ThreadStarter;
  workbench: ThreadsAndTasks;
  describe(change: Partial<Described>): void;
}

export interface Operation<Input, Output> {
  /** Null if any plugin may ask. */
  capability: Capability | null;
  backendOnly?: true;
  run(input: Input, plugin: CallingPlugin): Output | Promise<Output>;
}

export const BACKEND = { backendOnly: true } as const;

export const operation = <Input, Output>(
  capability: Capability | null,
  run: Operation<Input, Output>["run"],
  limits?: { backendOnly: true },
): Operation<Input, Output> => ({ capability, run, ...limits });

/** The one way in, for backends and UI alike. The input is read only for a plugin that may ask. */
export async function perform<Input, Output>(
  { capability, backendOnly, run }: Operation<Input, Output>,
  request: { name: string; readInput(): Input },
  plugin: CallingPlugin,
): Promise<Output> {
  if (backendOnly && plugin.via !== "backend")
    throw new OperationError("unknown", `"${request.name}" is for a plugin's backend, and not for its UI.`);
  if (capability) requireGrant(plugin, capability);
  try {
    return await run(request.readInput(), plugin);
  } catch (error) {
    if (error instanceof OperationError) throw error;
    const tooLarge = error instanceof Refusal && error.code === "PAYLOAD_TOO_LARGE";
    throw new OperationError(tooLarge ? "invalid" : "failed", messageOf(error));
  }
}

export function requireGrant({ capabilities, name }: CallingPlugin, capability: Capability): void {
  if (capabilities.includes(capability)) return;
  const problem = `The capability "${capability}" is not granted to ${name}. Its manifest must list it.`;
  throw new OperationError("notGranted", problem);
}

import type { ThreadAction } from "@trestle/protocol/plugin-requests";
import { Refusal, type RefusalCode } from "@trestle/protocol/refusal";
import type { z } from "zod";
import type { Capability } from "../model/capabilities.ts";
import type { Settings } from "../model/settings.ts";
import type { Work } from "../model/threads-and-tasks.ts";
import type { Starts } from "./thread-starter.ts";

/** The plugin that asks for an operation, and what the operation can reach. */
export interface Asker {
  id: string;
  name: string;
  via: "backend" | "ui";
  capabilities: Capability[];
  settings: Settings;
  starts: Starts;
  work: Work;
  setActions(actions: ThreadAction[]): void;
}

export interface Operation {
  capability: Capability;
  backendOnly?: true;
  run(params: unknown, asker: Asker): unknown;
}

const FAILURES = {
  unknown: [-32601, "NOT_FOUND"],
  notGranted: [-32003, "FORBIDDEN"],
  /** Asking again cannot help. */
  invalid: [-32602, "BAD_REQUEST"],
  notYet: [-32004, "PRECONDITION_FAILED"],
  taken: [-32005, "CONFLICT"],
  failed: [-32603, "PRECONDITION_FAILED"],
} as const satisfies Record<string, [number, RefusalCode]>;

export class OperationError extends Refusal {
  readonly rpcCode: number;

  constructor(
    readonly failure: keyof typeof FAILURES,
    message: string,
  ) {
    const [rpcCode, code] = FAILURES[failure];
    super(code, message);
    this.rpcCode = rpcCode;
  }
}

export function requireGrant({ capabilities, name }: Asker, capability: Capability): void {
  if (capabilities.includes(capability)) return;
  throw new OperationError(
    "notGranted",
    `The capability "${capability}" is not granted to ${name}. Its manifest must list it.`,
  );
}

export function operation<Input>(
  capability: Capability,
  input: z.ZodType<Input>,
  handle: (input: Input, asker: Asker) => unknown,
): Operation {
  return {
    capability,
    run(params, asker) {
      const parsed = input.safeParse(params ?? null);
      if (parsed.success) return handle(parsed.data, asker);
      const problems = parsed.error.issues
        .slice(0, 5)
        .map(({ path, message }) => `${path.join(".") || "params"}: ${message}`);
      throw new OperationError("invalid", problems.join("; ").slice(0, 1000));
    },
  };
}

export const backendOnly = (open: Operation): Operation => ({ ...open, backendOnly: true });

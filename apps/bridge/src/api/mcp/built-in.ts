import type { Tool } from "@trestle/plugin-host/model/backend";
import type { Session } from "@trestle/protocol/access";
import { Refusal } from "@trestle/protocol/refusal";
import type { Thread } from "@trestle/protocol/thread";
import { z } from "zod";
import { describeIssues } from "../../platform/zod-issues.ts";

interface Call {
  /** The thread that the calling agent works in. An outside agent has none. */
  caller: Thread | undefined;
  session: Session;
  signal: AbortSignal;
}

export interface Delegating {
  /** A sandboxed agent may call it too, and it keeps that one within its sandbox. */
  delegates?: true;
}

interface Definition<Shape extends z.ZodRawShape>
  extends Pick<Tool, "name" | "description" | "access" | "unlessFullAccess" | "answersInText">,
    Delegating {
  input: Shape;
  run(input: z.infer<z.ZodObject<Shape>>, call: Call): object | string | Promise<object | string>;
}

export type BuiltIn = (session: Session, caller: Thread | undefined) => Tool & Delegating;

/** Unknown arguments are refused, so that a model which misspells one is told. */
export function builtIn<Shape extends z.ZodRawShape>({ input, run, ...tool }: Definition<Shape>): BuiltIn {
  const schema = z.strictObject(input);
  const { $schema: _, ...inputSchema } = z.toJSONSchema(schema, { io: "input" });
  return (session, caller) => ({
    ...tool,
    inputSchema,
    async call(given, { signal }) {
      const parsed = schema.safeParse(given);
      if (!parsed.success) throw new Refusal("BAD_REQUEST", describeIssues(parsed.error));
      return run(parsed.data, { caller, session, signal });
    },
  });
}

export const OwnProject = z.string().optional().describe("Default: your own thread's project");

export const OwnProvider = z.string().optional().describe("The agent to run. Default: the one that you are");

export function projectFor(projectId: string | undefined, { caller }: Call): string {
  const chosen = projectId ?? caller?.projectId;
  if (chosen === undefined) throw new Refusal("BAD_REQUEST", "Give a projectId. project_list shows them.");
  return chosen;
}

/** By default, under the minute after which most MCP clients give up on a call. */
export const WaitSeconds = z.number().min(0).max(3600).default(50);

const PAGE_ROWS = 100;

export const Offset = z.int().min(0).default(0).describe(`How many to skip. A call gives ${PAGE_ROWS}`);

/** A long list would fill the agent's context. */
export function pageOf<Row>(rows: Row[], offset: number): Row[] {
  return rows.slice(offset, offset + PAGE_ROWS);
}

import type { z } from "zod";
import { OperationError } from "../../../operations/errors.ts";
import { type CallingPlugin, type Operation, perform } from "../../../operations/operation.ts";

export type Call = (name: string, params: unknown, plugin: CallingPlugin) => Promise<unknown>;

/** An operation in PlaneAI's terms: how its params are read, and how it is answered. */
export function call<Input, Output>(
  operation: Operation<Input, Output>,
  schema: z.ZodType<NoInfer<Input>>,
  answer: (output: Output) => unknown = () => ({ accepted: true }),
): Call {
  return (name, params, plugin) =>
    perform(operation, { name, readInput: () => parse(schema, params) }, plugin).then(answer);
}

function parse<Input>(schema: z.ZodType<Input>, params: unknown): Input {
  const parsed = schema.safeParse(params ?? null);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${path.join(".") || "params"}: ${message}`);
  throw new OperationError("invalid", problems.join("; ").slice(0, 1000));
}

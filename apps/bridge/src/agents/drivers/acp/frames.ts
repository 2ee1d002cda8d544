import type { AgentOutput } from "@trestle/keeper/protocol";
import { LIMITS, MiB } from "@trestle/protocol/limits";
import { z } from "zod";

const Id = z.union([z.string(), z.number()]);
export type RpcId = z.infer<typeof Id>;

const RpcError = z.object({
  code: z.number().catch(0),
  message: z.string().catch("no reason given"),
  data: z.unknown().optional(),
});
export type RpcError = z.infer<typeof RpcError>;

const Message = z.union([
  z.object({ method: z.string(), id: Id.optional(), params: z.unknown().optional() }),
  z.object({ id: Id, result: z.unknown().optional(), error: RpcError.nullish() }),
]);

export type Exit = Extract<AgentOutput, { type: "exit" }>;

/** `what` reads after "sent". With an `id`, it was a request or an answer, for which someone waits. */
export interface Unreadable {
  type: "unreadable";
  what: string;
  text: string;
  id?: RpcId;
  isRequest?: boolean;
}

export type Frame =
  | { type: "notification"; method: string; params: unknown }
  | { type: "request"; id: RpcId; method: string; params: unknown }
  | { type: "response"; id: RpcId; result: unknown; error: RpcError | null }
  | Unreadable
  | Exit;

const ID = String.raw`"id"\s*:\s*(\d+|"[\w.:-]*")`;
// An object's own id comes before anything nested, or after all of it.
const OWN_ID = new RegExp(String.raw`^[^{]*\{[^{[]*?${ID}|[}\]]\s*,[^{}[\]]*?${ID}[^{}[\]]*\}\s*$`);
const OWN_METHOD = /^[^{]*\{[^{[]*"method"/;
const SHOWN_AT_EACH_END = 1000;

/** A line is one message, unless something else in the agent's process has printed around it. */
export function framesOf(output: AgentOutput): Frame[] {
  if (output.type === "exit") return [output];
  const { line, tooLong } = output;
  if (tooLong)
    return [
      unreadable(`a message of more than ${LIMITS.agentLineBytes / MiB} MiB, which is the limit`, line),
    ];
  const end = line.lastIndexOf("}") + 1;
  for (const start of [line.indexOf("{"), line.lastIndexOf('{"jsonrpc"')]) {
    const frame = start < 0 ? undefined : parse(line.slice(start, end));
    const rest = (line.slice(0, start) + line.slice(end)).trim();
    if (frame) return rest === "" ? [frame] : [unreadable("text that is not ACP", rest), frame];
  }
  return [unreadable("text that is not ACP", line)];
}

function parse(text: string): Frame | undefined {
  let message: z.infer<typeof Message>;
  try {
    message = Message.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
  if (!("method" in message))
    return { type: "response", id: message.id, result: message.result, error: message.error ?? null };
  const { id, method, params } = message;
  return id === undefined
    ? { type: "notification", method, params }
    : { type: "request", id, method, params };
}

function unreadable(what: string, line: string): Unreadable {
  const isLong = line.length > 2 * SHOWN_AT_EACH_END;
  const text = isLong ? `${line.slice(0, SHOWN_AT_EACH_END)}…${line.slice(-SHOWN_AT_EACH_END)}` : line;
  const [, first, last] = text.includes('"jsonrpc"') ? (OWN_ID.exec(text) ?? []) : [];
  const written = first ?? last;
  const id = written?.startsWith('"') ? written.slice(1, -1) : written && Number(written);
  return { type: "unreadable", what, text, id, isRequest: OWN_METHOD.test(text) };
}

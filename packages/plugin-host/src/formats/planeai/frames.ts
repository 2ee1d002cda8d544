import { isJsonObject } from "@trestle/protocol/json";
import { z } from "zod";
import { SIDECAR_LIMITS } from "./limits.ts";

const NEWLINE = 0x0a;
const EXCERPT_CHARACTERS = 200;

const RpcId = z.union([z.string().max(1000), z.number()]);
const RpcError = z.object({ code: z.int(), message: z.string() });

export type RpcId = z.infer<typeof RpcId>;
export type Outcome = { result: unknown } | { error: z.infer<typeof RpcError> };

/** `text` is the line as it was written. */
export type Frame = { text: string } & (
  | { kind: "request"; id: RpcId; method: string; params: unknown }
  | { kind: "notification"; method: string; params: unknown }
  | { kind: "response"; id: unknown; outcome: Outcome }
);

/** A broken rule of the protocol, as a sentence, with the start of the line that broke it. */
export class Violation extends Error {
  /** Whether a message already shows a line. */
  static quotes(message: string): boolean {
    return message.includes(" It wrote: ");
  }

  constructor(rule: string, line?: string) {
    const cut = line !== undefined && line.length > EXCERPT_CHARACTERS ? "…" : "";
    super(
      line === undefined
        ? rule
        : `${rule} It wrote: ${line.slice(0, EXCERPT_CHARACTERS).trim() || "(a blank line)"}${cut}`,
    );
  }
}

/** Null for a message that fits no frame. */
export function encodeFrame(message: object): string | null {
  // Many sidecars read with readline, which on Node 24 also ends a line at these two characters.
  const json = JSON.stringify({ jsonrpc: "2.0", ...message });
  const line = `${json.replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029")}\n`;
  return Buffer.byteLength(line) <= SIDECAR_LIMITS.frameBytes ? line : null;
}

/** Cuts a sidecar's output into frames, wherever it was split. It never holds more than one frame. */
export class FrameReader {
  private readonly line = Buffer.allocUnsafe(SIDECAR_LIMITS.frameBytes - 1);
  private readonly decoder = new TextDecoder("utf-8", { fatal: true });
  private length = 0;

  /** Yields the frames that this chunk completes. Throws a `Violation` at the first that is bad. */
  *read(chunk: Buffer): Generator<Frame> {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.keep(chunk.subarray(start, end));
      start = end + 1;
      yield parseFrame(this.take());
    }
    this.keep(chunk.subarray(start));
  }

  private keep(bytes: Buffer): void {
    const copied = bytes.copy(this.line, this.length);
    this.length += copied;
    if (copied < bytes.length)
      throw new Violation("It sent a frame of more than 64 KiB.", this.line.toString());
  }

  private take(): string {
    const bytes = this.line.subarray(0, this.length);
    this.length = 0;
    try {
      return this.decoder.decode(bytes);
    } catch {
      throw new Violation("It sent a frame that is not UTF-8.", bytes.toString());
    }
  }
}

function parseFrame(text: string): Frame {
  const refuse = (rule: string): never => {
    throw new Violation(rule, text);
  };
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    refuse("It printed something other than JSON-RPC to stdout. Diagnostics belong on stderr.");
  }
  if (!isJsonObject(json) || json.jsonrpc !== "2.0")
    return refuse('It sent a frame that is not an object with "jsonrpc": "2.0".');

  const { id, method, params = null, result, error = null } = json;
  if (method !== undefined) {
    if (typeof method !== "string") return refuse('It sent a frame whose "method" is not text.');
    if (id === undefined) return { text, kind: "notification", method, params };
    const validId =
      RpcId.safeParse(id).data ?? refuse('It sent a request whose "id" is neither text nor a number.');
    return { text, kind: "request", id: validId, method, params };
  }
  if ((result === undefined) === (error === null))
    refuse('It sent a response that does not have exactly one of "result" and "error".');
  if (error === null) return { text, kind: "response", id, outcome: { result } };
  const validError =
    RpcError.safeParse(error).data ?? refuse('It sent an error without a "code" and a "message".');
  return { text, kind: "response", id, outcome: { error: validError } };
}

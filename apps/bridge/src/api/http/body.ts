import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { KiB } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import type { ZodType } from "zod";

/** Refuses a large body before any of it is read. Node holds a body to its declared length. */
export function limitBody(request: IncomingMessage, maxBytes: number): void {
  const declared = request.headers["content-length"];
  if (declared === undefined) throw new Refusal("BAD_REQUEST", "The request needs a Content-Length header.");
  if (Number(declared) > maxBytes) {
    throw new Refusal("PAYLOAD_TOO_LARGE", `The request is ${declared} bytes, and the limit is ${maxBytes}.`);
  }
}

export async function readJson<Body>(request: IncomingMessage, schema: ZodType<Body>): Promise<Body> {
  limitBody(request, 4 * KiB);
  const body = await json(request).catch(() => {
    throw new Refusal("BAD_REQUEST", "The request's body is not JSON.");
  });
  return schema.parse(body);
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { "content-type": "application/json", "cache-control": "no-store" });
  response.end(JSON.stringify(body));
}

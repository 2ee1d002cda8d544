import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";

/** Answers on the origins that are set apart for code that is not trusted. `label` tells them from each other. */
export interface OriginsApart {
  answer(label: string, request: IncomingMessage, response: ServerResponse): void;
  upgrade(label: string, request: IncomingMessage, connection: Duplex, head: Buffer): void;
}

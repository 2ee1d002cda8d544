import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import type { Session } from "@trestle/protocol/access";
import type { Requirement } from "../access/policy.ts";

interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  /** The decoded values of the path's `:name` segments. */
  parameters: Record<string, string>;
}

interface RouteAddress {
  method: "GET" | "POST" | "PUT" | "ANY";
  /** Below the base path. `:name` matches one segment, and `*name` the rest. A thread's id goes in `:threadId`. */
  path: string;
}

export interface OpenRoute extends RouteAddress {
  requires: "nothing";
  /** It is also answered on the host names of plugins' frames, where nothing else is. */
  isForFrames?: true;
  handle(exchange: Exchange): Promise<void>;
}

/** For what does not fit the socket, such as bytes and MCP. The token travels as `Authorization: Bearer`. */
export interface Route extends RouteAddress {
  requires: Requirement;
  handle(exchange: Exchange & { session: Session }): Promise<void>;
}

/** For a request that asks to switch protocols. A browser's token travels as a subprotocol, since it can set no header. */
export interface UpgradeRoute {
  method: "UPGRADE";
  path: string;
  requires: Requirement;
  handle(exchange: Omit<Exchange, "response"> & { connection: Duplex; session: Session }): Promise<void>;
}

export type AnyRoute = Route | OpenRoute | UpgradeRoute;

export const bearerToken = ({ headers }: IncomingMessage): string | undefined =>
  /^Bearer (.+)$/i.exec(headers.authorization ?? "")?.[1];

export function matchPath(pattern: string, path: string): Record<string, string> | null {
  const source = pattern.replace(/:(\w+)/g, "(?<$1>[^/]+)").replace(/\*(\w+)/, "(?<$1>.+)");
  const match = new RegExp(`^${source}$`).exec(path);
  if (!match) return null;
  const segments = Object.entries(match.groups ?? {});
  return Object.fromEntries(segments.map(([name, value]) => [name, decodeURIComponent(value)]));
}

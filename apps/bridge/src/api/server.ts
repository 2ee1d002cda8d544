import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, Refusal, type RefusalCode } from "@trestle/protocol/refusal";
import { errorCode } from "@trestle/system/files";
import { ZodError } from "zod";
import { authorize } from "./access/policy.ts";
import { ApiSockets } from "./trpc/socket.ts";
import { ROUTES } from "../main/routes.ts";
import type { Services } from "../main/services.ts";
import { explainFullDisk } from "../platform/full-disk.ts";
import type { Address } from "../platform/address.ts";
import { serveApp } from "./http/app-files.ts";
import { describeIssues, sendJson } from "./http/body.ts";
import { allowOtherOrigins } from "./http/cross-origin.ts";
import { matchPath } from "./http/route.ts";

const STATUS: Record<RefusalCode, number> = {
  BAD_REQUEST: 400,
  UNAUTHORIZED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  CONFLICT: 409,
  PRECONDITION_FAILED: 412,
  PAYLOAD_TOO_LARGE: 413,
  TOO_MANY_REQUESTS: 429,
};

/** Starts answering, and returns the way to stop. */
export async function listen(services: Services): Promise<() => void> {
  const { address } = services;
  const sockets = new ApiSockets(services);
  const server = createServer((request, response) => {
    dispatch(request, response, services).catch((error: unknown) =>
      sendError(response, explainFullDisk(error), services),
    );
  });
  server.on("upgrade", (request, connection, head) => {
    connection.on("error", () => connection.destroy());
    if (!address.answersTo(request.headers.host)) connection.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    else if (pathOf(address.relative(request.url ?? "/")) === "/trpc")
      sockets.upgrade(request, connection, head);
    else connection.end("HTTP/1.1 404 Not Found\r\n\r\n");
  });
  await once(server.listen(address.port, address.host), "listening").catch((error: unknown) => {
    throw explainListenFailure(error, address);
  });
  address.port = (server.address() as AddressInfo).port;
  return () => {
    server.close();
    server.closeAllConnections();
    sockets.close();
  };
}

const pathOf = (url: string): string => url.replace(/\?.*/s, "");

async function dispatch(
  request: IncomingMessage,
  response: ServerResponse,
  services: Services,
): Promise<void> {
  response.setHeader("x-content-type-options", "nosniff");
  response.setHeader("referrer-policy", "no-referrer");
  request.url = services.address.relative(request.url ?? "/");
  const path = pathOf(request.url);
  // Before the host's check, so that the page which is adding this bridge can show why it was refused.
  if (path.startsWith("/api/") && allowOtherOrigins(request, response)) return;
  if (!services.address.answersTo(request.headers.host)) {
    throw new Refusal(
      "FORBIDDEN",
      'Trestle does not answer to this host name. Add it to "allowed_hosts" in config.json.',
    );
  }
  for (const route of ROUTES) {
    const parameters =
      (route.method === "ANY" || route.method === request.method) && matchPath(route.path, path);
    if (!parameters) continue;
    const exchange = { request, response, parameters, services };
    if (route.requires === "nothing") return route.handle(exchange);
    const token = /^Bearer (.+)$/i.exec(request.headers.authorization ?? "")?.[1];
    const caller = services.access.authenticate(token, request.headers.origin);
    const session = authorize(caller, route.requires, parameters.threadId);
    response.once(
      "close",
      services.access.whenOver(session, () => response.destroy()),
    );
    response.once("close", services.access.presence.enter(session.id));
    return route.handle({ ...exchange, session });
  }
  if (path.startsWith("/api/") || (request.method !== "GET" && request.method !== "HEAD")) {
    throw new Refusal("NOT_FOUND", "There is no such route.");
  }
  return serveApp(request, response, services.address.basePath);
}

function sendError(response: ServerResponse, error: unknown, { log }: Services): void {
  if (response.headersSent) return void response.destroy();
  // The body may be unread, and large.
  response.setHeader("connection", "close");
  if (error instanceof Refusal) sendJson(response, STATUS[error.code], { error: error.message });
  else if (error instanceof ZodError) sendJson(response, 400, { error: describeIssues(error) });
  else if (error instanceof URIError) sendJson(response, 400, { error: "The path is not valid." });
  else {
    log.error({ err: error }, "request failed");
    sendJson(response, 500, { error: messageOf(error) });
  }
}

function explainListenFailure(error: unknown, { host, port }: Address): Refusal {
  const message =
    errorCode(error) === "EADDRINUSE"
      ? `Port ${port} is in use by another program. End that program, or choose another port with --port or "port" in config.json.`
      : `Trestle cannot listen on ${host} port ${port} (${messageOf(error)}). Choose another address with --host and --port.`;
  return new Refusal("CONFLICT", message);
}

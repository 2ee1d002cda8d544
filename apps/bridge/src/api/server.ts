import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import type { Session } from "@trestle/protocol/access";
import { FRAME_LABEL } from "@trestle/protocol/frames";
import { messageOf, Refusal, type RefusalCode } from "@trestle/protocol/refusal";
import { errorCode } from "@trestle/system/files";
import { ZodError } from "zod";
import type { Address } from "../platform/address.ts";
import { explainFullDisk } from "../platform/full-disk.ts";
import type { Logger } from "../platform/log.ts";
import { describeIssues } from "../platform/zod-issues.ts";
import type { Access } from "../records/sessions/access.ts";
import { authorize, type Requirement } from "./access/policy.ts";
import { serveApp } from "./http/app-files.ts";
import { sendJson } from "./http/body.ts";
import { allowOtherOrigins } from "./http/cross-origin.ts";
import type { OriginsApart } from "./http/origins-apart.ts";
import { type AnyRoute, bearerToken, matchPath } from "./http/route.ts";
import type { ApiSockets } from "./trpc/socket.ts";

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

const pathOf = (url: string): string => url.replace(/\?.*/s, "");

/** The one port: the API's socket, the routes, and the app's files. */
export class HttpServer {
  constructor(
    private readonly routes: AnyRoute[],
    private readonly sockets: ApiSockets,
    private readonly apart: () => Promise<OriginsApart>,
    private readonly access: Access,
    private readonly address: Address,
    private readonly log: Logger,
  ) {}

  /** Starts answering, and returns the way to stop. */
  async listen(): Promise<() => void> {
    const { address, sockets } = this;
    const server = createServer((request, response) => {
      this.dispatch(request, response).catch((error: unknown) =>
        sendError(response, explainFullDisk(error), this.log),
      );
    });
    server.on("upgrade", (request, connection, head) => {
      connection.on("error", () => connection.destroy());
      const label = address.labelApart(request.headers.host);
      if (label)
        this.apart().then(
          (apart) => apart.upgrade(label, request, connection, head),
          () => connection.destroy(),
        );
      else if (!address.answersTo(request.headers.host)) connection.end("HTTP/1.1 403 Forbidden\r\n\r\n");
      else if (pathOf(address.relative(request.url ?? "/")) === "/trpc")
        sockets.upgrade(request, connection, head);
      else
        this.upgrade(request, connection, head).catch((error: unknown) => {
          const status = error instanceof Refusal ? STATUS[error.code] : 502;
          connection.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n\r\n`);
        });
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

  private async dispatch(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const label = this.address.labelApart(request.headers.host);
    if (label && !label.startsWith(FRAME_LABEL)) return (await this.apart()).answer(label, request, response);
    response.setHeader("x-content-type-options", "nosniff");
    response.setHeader("referrer-policy", "no-referrer");
    request.url = this.address.relative(request.url ?? "/");
    const path = pathOf(request.url);
    if (label) return this.serveFrame(path, request, response);
    // Before the host's check, so that the page which is adding this bridge can show why it was refused.
    if (path.startsWith("/api/") && allowOtherOrigins(request, response)) return;
    if (!this.address.answersTo(request.headers.host)) {
      throw new Refusal(
        "FORBIDDEN",
        'Trestle does not answer to this host name. Add it to "allowed_hosts" in config.json.',
      );
    }
    for (const route of this.routes) {
      if (route.method === "UPGRADE") continue;
      const parameters =
        (route.method === "ANY" || route.method === request.method) && matchPath(route.path, path);
      if (!parameters) continue;
      const exchange = { request, response, parameters };
      if (route.requires === "nothing") return route.handle(exchange);
      const session = this.admit(request, response, route.requires, parameters.threadId);
      return route.handle({ ...exchange, session });
    }
    if (path.startsWith("/api/") || (request.method !== "GET" && request.method !== "HEAD")) {
      throw new Refusal("NOT_FOUND", "There is no such route.");
    }
    return serveApp(request, response, this.address);
  }

  private async upgrade(request: IncomingMessage, connection: Duplex, head: Buffer): Promise<void> {
    const path = pathOf(this.address.relative(request.url ?? "/"));
    for (const route of this.routes) {
      if (route.method !== "UPGRADE") continue;
      const parameters = matchPath(route.path, path);
      if (!parameters) continue;
      const session = this.admit(request, connection, route.requires, parameters.threadId);
      if (head.length > 0) connection.unshift(head);
      return route.handle({ request, connection, parameters, session });
    }
    throw new Refusal("NOT_FOUND", "There is no such route.");
  }

  /** The answer is cut off when the session ends. */
  private admit(
    request: IncomingMessage,
    answer: ServerResponse | Duplex,
    requires: Requirement,
    threadId: string | undefined,
  ): Session {
    const { access } = this;
    const token = bearerToken(request) ?? request.headers["sec-websocket-protocol"]?.split(/,\s*/)[1];
    const session = authorize(access.authenticate(token, request.headers.origin), requires, threadId);
    answer.once(
      "close",
      access.whenOver(session, () => answer.destroy()),
    );
    answer.once("close", access.presence.enter(session.id));
    return session;
  }

  private async serveFrame(path: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    for (const route of this.routes) {
      if (route.requires !== "nothing" || !route.isForFrames || route.method !== request.method) continue;
      const parameters = matchPath(route.path, path);
      if (parameters) return route.handle({ request, response, parameters });
    }
    throw new Refusal("NOT_FOUND", "This host name serves only plugins' frames.");
  }
}

function sendError(response: ServerResponse, error: unknown, log: Logger): void {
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

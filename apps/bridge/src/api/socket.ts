import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import type { Session } from "@trestle/protocol/access";
import { LIMITS } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import { SIGNED_OUT_CLOSE_CODE } from "@trestle/protocol/socket";
import { TRPCError } from "@trpc/server";
import { applyWSSHandler } from "@trpc/server/adapters/ws";
import { type WebSocket, WebSocketServer } from "ws";
import { appRouter } from "../router.ts";
import type { Services } from "../services.ts";
import { Peer } from "./peer.ts";

const SIGN_IN_DEADLINE_MS = 10_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The tRPC API. A socket's first message carries its token, and the socket closes when that token ends. */
export class ApiSockets {
  private readonly server = new WebSocketServer({ noServer: true, maxPayload: LIMITS.socketMessageBytes });
  private readonly sessions = new WeakMap<WebSocket, Session>();

  constructor(services: Services) {
    applyWSSHandler({
      wss: this.server,
      router: appRouter,
      keepAlive: { enabled: true, pingMs: 30_000, pongWaitMs: 30_000 },
      createContext: ({ req, res: socket, info }) => {
        const session = services.access.authenticate(info.connectionParams?.token, req.headers.origin);
        if (!session) {
          signOut(socket);
          throw new TRPCError({ code: "UNAUTHORIZED" });
        }
        this.admit(socket, session);
        return { ...services, session, peer: new Peer(req.socket, socket) };
      },
      onError: ({ error, path }) => {
        if (error.code !== "INTERNAL_SERVER_ERROR" || error.cause instanceof Refusal) return;
        services.log.error({ err: error.cause ?? error, path }, "procedure failed");
      },
    });
    services.access.revoked.listen((id) => {
      for (const socket of this.server.clients) if (this.sessions.get(socket)?.id === id) signOut(socket);
    });
  }

  upgrade(request: IncomingMessage, connection: Duplex, head: Buffer): void {
    this.server.handleUpgrade(request, connection, head, (socket) => {
      whileOpen(socket, SIGN_IN_DEADLINE_MS, () => {
        if (!this.sessions.has(socket)) socket.terminate();
      });
      this.server.emit("connection", socket, request);
    });
  }

  close(): void {
    for (const socket of this.server.clients) socket.terminate();
  }

  private admit(socket: WebSocket, session: Session): void {
    this.sessions.set(socket, session);
    if (session.expiresAt === null) return;
    // A plain close makes the client sign in again, which settles whether its time is really up.
    whileOpen(socket, Math.min(session.expiresAt - Date.now(), LONGEST_TIMER_MS), () => socket.terminate());
  }
}

function signOut(socket: WebSocket): void {
  // A closing socket still delivers messages, and its peer decides how long closing takes.
  socket.removeAllListeners("message");
  socket.close(SIGNED_OUT_CLOSE_CODE, "Signed out");
}

function whileOpen(socket: WebSocket, delayMs: number, action: () => void): void {
  const timer = setTimeout(action, delayMs);
  socket.once("close", () => clearTimeout(timer));
}

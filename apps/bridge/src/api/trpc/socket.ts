import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import type { Session } from "@trestle/protocol/access";
import { LIMITS } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import { SIGNED_OUT_CLOSE_CODE } from "@trestle/protocol/socket";
import { TRPCError } from "@trpc/server";
import { applyWSSHandler } from "@trpc/server/adapters/ws";
import { type WebSocket, WebSocketServer } from "ws";
import { appRouter } from "../../main/router.ts";
import type { Services } from "../../main/services.ts";
import { Peer } from "./peer.ts";

const SIGN_IN_DEADLINE_MS = 10_000;

/** The tRPC API. A socket's first message carries its token, and the socket closes when that token ends. */
export class ApiSockets {
  private readonly server = new WebSocketServer({ noServer: true, maxPayload: LIMITS.socketMessageBytes });
  private readonly admitted = new WeakSet<WebSocket>();

  constructor(private readonly services: Services) {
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
  }

  upgrade(request: IncomingMessage, connection: Duplex, head: Buffer): void {
    this.server.handleUpgrade(request, connection, head, (socket) => {
      const deadline = setTimeout(() => this.admitted.has(socket) || socket.terminate(), SIGN_IN_DEADLINE_MS);
      socket.once("close", () => clearTimeout(deadline));
      this.server.emit("connection", socket, request);
    });
  }

  close(): void {
    for (const socket of this.server.clients) socket.terminate();
  }

  private admit(socket: WebSocket, session: Session): void {
    const { access } = this.services;
    this.admitted.add(socket);
    const leave = access.presence.enter(session.id);
    socket.once("close", leave);
    socket.once(
      "close",
      access.whenOver(session, () => signOut(socket)),
    );
  }
}

function signOut(socket: WebSocket): void {
  // A closing socket still delivers messages, and its peer decides how long closing takes.
  socket.removeAllListeners("message");
  socket.close(SIGNED_OUT_CLOSE_CODE, "Signed out");
}

import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import type { Session } from "@trestle/protocol/access";
import { LIMITS } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import { SIGNED_OUT_CLOSE_CODE } from "@trestle/protocol/socket";
import { type AnyTRPCRouter, TRPCError } from "@trpc/server";
import { applyWSSHandler } from "@trpc/server/adapters/ws";
import { type WebSocket, WebSocketServer } from "ws";
import type { Logger } from "../../platform/log.ts";
import type { Access } from "../../records/sessions/access.ts";
import type { Threads } from "../../records/threads/threads.ts";
import { requireWriteAccess } from "../access/write-rule.ts";
import { bearerToken } from "../http/route.ts";
import { Peer } from "./peer.ts";
import type { Context } from "./trpc.ts";

const SIGN_IN_DEADLINE_MS = 10_000;

/** Names the device for which a bridge with an owner's token has opened the socket. */
export const DEVICE_HEADER = "trestle-device";

/** The tRPC API. A socket's first message carries its token, and the socket closes when that token ends. */
export class ApiSockets {
  private readonly server = new WebSocketServer({ noServer: true, maxPayload: LIMITS.socketMessageBytes });
  private readonly admitted = new WeakSet<WebSocket>();

  constructor(
    router: AnyTRPCRouter,
    private readonly access: Access,
    threads: Threads,
    log: Logger,
  ) {
    applyWSSHandler({
      wss: this.server,
      router,
      keepAlive: { enabled: true, pingMs: 30_000, pongWaitMs: 30_000 },
      createContext: ({ req, res: socket, info }): Context => {
        const caller = access.authenticate(
          info.connectionParams?.token ?? bearerToken(req),
          req.headers.origin,
        );
        const session = caller?.role === "owner" ? (this.deviceBehind(req) ?? caller) : caller;
        if (!session) {
          signOut(socket);
          throw new TRPCError({ code: "UNAUTHORIZED" });
        }
        this.admit(socket, session);
        const peer = new Peer(req.socket, socket);
        return { session, peer, requireWriteAccess: (kind) => requireWriteAccess(session, threads, kind) };
      },
      onError: ({ error, path }) => {
        if (error.code !== "INTERNAL_SERVER_ERROR" || error.cause instanceof Refusal) return;
        log.error({ err: error.cause ?? error, path }, "procedure failed");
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

  private deviceBehind({ headers }: IncomingMessage): Session | undefined {
    const device = new URLSearchParams(String(headers[DEVICE_HEADER] ?? ""));
    const [id, label] = [device.get("id"), device.get("label")];
    return id?.includes(":") && label
      ? this.access.vouchedFor(id.slice(0, 100), label.slice(0, 200))
      : undefined;
  }

  private admit(socket: WebSocket, session: Session): void {
    const { access } = this;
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

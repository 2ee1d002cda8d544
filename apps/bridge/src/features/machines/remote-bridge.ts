import { once } from "node:events";
import {
  Agent,
  type ClientRequest,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  request,
} from "node:http";
import type { Duplex } from "node:stream";
import { LIMITS } from "@trestle/protocol/limits";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import { socketUrl } from "@trestle/protocol/socket";
import { WebSocket } from "ws";
import { z } from "zod";
import type { SshConnection } from "../../runtime/ssh/connection.ts";
import type { FoundBridge } from "./installation.ts";

const ANSWER_MS = 20_000;

const Status = z.object({
  version: z.string().regex(/^[\w.+-]{1,40}$/),
  protocol: z.int().optional(),
  environmentId: z.string().regex(/^[\da-f]{32}$/),
});

const Answer = z.object({
  id: z.int(),
  result: z.object({ data: z.unknown().optional() }).optional(),
  error: z.object({ message: z.string() }).optional(),
});

/** The bridge at the other end of a tunnel. Whatever it answers is outside data, and it is never given a token of ours. */
export class RemoteBridge {
  readonly closed: Promise<unknown>;
  private readonly agent: Agent;
  private readonly socket: WebSocket;
  private readonly waiting = new Map<number, (answer: z.infer<typeof Answer>) => void>();
  private calls = 0;

  private constructor(
    readonly found: FoundBridge,
    socketPath: string,
  ) {
    this.agent = new Agent({ socketPath } as ConstructorParameters<typeof Agent>[0]);
    this.socket = new WebSocket(`${socketUrl(found.url)}?connectionParams=1`, {
      agent: this.agent,
      handshakeTimeout: ANSWER_MS,
      maxPayload: LIMITS.socketMessageBytes,
    }).on("error", () => {});
    this.closed = new Promise((resolve) => this.socket.once("close", resolve));
    this.socket.on("message", (data) => this.hear(String(data)));
  }

  static async open(ssh: SshConnection, found: FoundBridge): Promise<RemoteBridge> {
    const bridge = new RemoteBridge(found, await ssh.forward(new URL(found.url)));
    await once(bridge.socket, "open").catch((error: unknown) => {
      throw new Refusal(
        "PRECONDITION_FAILED",
        `Trestle on ${ssh.destination} did not answer through the tunnel (${messageOf(error)}). Check that its SSH server has AllowTcpForwarding on.`,
      );
    });
    bridge.socket.send(JSON.stringify({ method: "connectionParams", data: { token: found.token } }));
    return bridge;
  }

  async status(): Promise<z.infer<typeof Status>> {
    return Status.parse(await this.call("query", "environment.status"));
  }

  call(method: "query" | "mutation", path: string, input?: unknown): Promise<unknown> {
    const id = ++this.calls;
    return new Promise((resolve, reject) => {
      const fail = (message: string): void => reject(new Refusal("PRECONDITION_FAILED", message));
      const timer = setTimeout(fail, ANSWER_MS, "The other machine's Trestle did not answer.").unref();
      this.waiting.set(id, ({ result, error }) => {
        clearTimeout(timer);
        if (error) fail(error.message);
        else resolve(result?.data);
      });
      this.socket.send(
        JSON.stringify({ id, method, params: { path, input } }),
        (error) => error && fail("The tunnel has closed."),
      );
    }).finally(() => this.waiting.delete(id));
  }

  /** An HTTP request as that environment's owner. */
  request(method: string | undefined, path: string, headers: OutgoingHttpHeaders): ClientRequest {
    const authorization = `Bearer ${this.found.token}`;
    const options = { method, agent: this.agent, headers: { ...headers, authorization } };
    return request(this.found.url + path, options);
  }

  /** Resolves with the connection, once the other bridge has agreed to switch protocols. */
  upgrade(
    path: string,
    headers: OutgoingHttpHeaders,
  ): Promise<{ answer: IncomingMessage; connection: Duplex }> {
    return new Promise((resolve, reject) => {
      this.request("GET", path, { ...headers, connection: "Upgrade" })
        .on("upgrade", (answer, connection, head) => {
          if (head.length > 0) connection.unshift(head);
          resolve({ answer, connection: connection.on("error", () => {}) });
        })
        .on("response", (answer) => reject(new Error(`It answered ${answer.resume().statusCode}.`)))
        .on("error", reject)
        .end();
    });
  }

  close(): void {
    this.socket.terminate();
    this.agent.destroy();
    for (const [id, answer] of this.waiting) answer({ id, error: { message: "The tunnel has closed." } });
  }

  private hear(text: string): void {
    if (text === "PING") return void this.socket.send("PONG");
    try {
      const answer = Answer.parse(JSON.parse(text));
      this.waiting.get(answer.id)?.(answer);
    } catch {
      // It is no answer to a call.
    }
  }
}

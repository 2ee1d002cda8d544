import { once, setMaxListeners } from "node:events";
import type { Socket } from "node:net";
import { LIMITS } from "@trestle/protocol/limits";
import type { WebSocket } from "ws";

/** The client at the other end of one API socket. */
export class Peer {
  /** Aborts when the connection closes. */
  readonly gone: AbortSignal;
  private draining: Promise<unknown> | null = null;

  constructor(
    private readonly connection: Socket,
    private readonly socket: WebSocket,
  ) {
    const abort = new AbortController();
    this.gone = abort.signal;
    setMaxListeners(0, this.gone);
    connection.once("close", () => abort.abort());
  }

  /** Takes a subscription's next value only once the client has room, so a slow one never fills the bridge's memory. */
  async *pace<Value>(values: AsyncIterable<Value>): AsyncGenerator<Value> {
    for await (const value of values) {
      yield value;
      if (this.connection.writableNeedDrain) await this.drained();
    }
  }

  /** A client that leaves its answers unread is not heard until it catches up. */
  async catchUp(): Promise<void> {
    if (this.connection.writableLength < LIMITS.unreadAnswerBytes) return;
    this.socket.pause();
    await this.drained();
    this.socket.resume();
    this.gone.throwIfAborted();
  }

  private drained(): Promise<unknown> {
    this.draining ??= once(this.connection, "drain", { signal: this.gone })
      // The subscriptions of a closed connection end by themselves.
      .catch(() => {})
      .finally(() => {
        this.draining = null;
      });
    return this.draining;
  }
}

import { PluginApiError } from "../api-error.ts";
import type { HostMessage, WorkerRequest } from "../messages.ts";
import type { Outbox } from "./outbox.ts";

/** However many a plugin makes at once, the bridge works on this many. */
const MOST_IN_FLIGHT = 16;

interface Request {
  operation: WorkerRequest;
  resolve(value: unknown): void;
  reject(error: Error): void;
}

/** What the plugin has asked of the host, in order. */
export class Requests {
  private readonly open = new Map<number, Request>();
  private lastMade = 0;
  private lastSent = 0;
  private onIdle: () => void = () => {};

  constructor(private readonly outbox: Outbox) {}

  make<Result>(operation: WorkerRequest): Promise<Result> {
    return new Promise<unknown>((resolve, reject) => {
      this.open.set(++this.lastMade, { operation, resolve, reject });
      this.sendMore();
    }) as Promise<Result>;
  }

  receive(reply: Extract<HostMessage, { type: "reply" }>): void {
    const request = this.open.get(reply.id);
    this.open.delete(reply.id);
    if ("error" in reply) request?.reject(new PluginApiError(reply.error.code, reply.error.message));
    else request?.resolve(reply.value);
    this.sendMore();
    if (this.open.size === 0) this.onIdle();
  }

  /** Resolves once all are answered, so that a write nobody awaited is not lost at the end. */
  idle(): Promise<void> {
    return new Promise((resolve) => {
      this.onIdle = resolve;
      if (this.open.size === 0) resolve();
    });
  }

  private sendMore(): void {
    while (this.open.size - (this.lastMade - this.lastSent) < MOST_IN_FLIGHT) {
      const next = this.open.get(this.lastSent + 1);
      if (!next) return;
      this.outbox.send({ type: "request", id: ++this.lastSent, operation: next.operation });
    }
  }
}

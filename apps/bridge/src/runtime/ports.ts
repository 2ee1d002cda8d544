import { randomInt } from "node:crypto";
import { createServer } from "node:net";
import { Refusal } from "@trestle/protocol/refusal";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Threads } from "../records/threads/threads.ts";

// Below the range that systems give to outgoing connections, and ten apart, for a project that needs several.
const FIRST_PORT = 20_000;
export const PORTS_PER_THREAD = 10;
const SLOTS = 1200;

/** Gives each open thread a port that was free, and that no other thread has. */
export class Ports {
  private readonly queue = new KeyedQueue();

  constructor(private readonly threads: Threads) {}

  of(threadId: string): Promise<number> {
    return this.queue.run("", async () => this.threads.require(threadId).port ?? this.assign(threadId));
  }

  private async assign(threadId: string): Promise<number> {
    const taken = new Set(this.threads.list().map(({ port }) => port));
    // From anywhere, so that two homes on one machine rarely choose alike.
    const start = randomInt(SLOTS);
    for (let step = 0; step < SLOTS; step++) {
      const port = FIRST_PORT + ((start + step) % SLOTS) * PORTS_PER_THREAD;
      if (taken.has(port) || !(await isFree(port))) continue;
      this.threads.update(threadId, { port });
      return port;
    }
    throw new Refusal("CONFLICT", "No port is left for this thread. Archive some threads, then try again.");
  }
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = createServer().once("error", () => resolve(false));
    probe.listen(port, "127.0.0.1", () => probe.close(() => resolve(true)));
  });
}

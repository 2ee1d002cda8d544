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
  private readonly setAsideFor = new Map<string, number>();

  constructor(private readonly threads: Threads) {}

  of(threadId: string): Promise<number> {
    return this.queue.run("", async () => {
      const setAside = this.setAsideFor.get(threadId);
      if (setAside && !this.threads.find(threadId)) return setAside;
      const stored = this.threads.require(threadId).port;
      if (stored !== null) return stored;
      const port = setAside ?? (await this.findFree());
      this.threads.update(threadId, { port });
      return port;
    });
  }

  /** For a thread that may yet be stored. */
  setAside(threadId: string): Promise<void> {
    return this.queue.run("", async () => void this.setAsideFor.set(threadId, await this.findFree()));
  }

  giveBack(threadId: string): void {
    this.setAsideFor.delete(threadId);
  }

  private async findFree(): Promise<number> {
    const taken = new Set([...this.threads.list().map(({ port }) => port), ...this.setAsideFor.values()]);
    // From anywhere, so that two homes on one machine rarely choose alike.
    const start = randomInt(SLOTS);
    for (let step = 0; step < SLOTS; step++) {
      const port = FIRST_PORT + ((start + step) % SLOTS) * PORTS_PER_THREAD;
      if (!taken.has(port) && (await isFree(port))) return port;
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

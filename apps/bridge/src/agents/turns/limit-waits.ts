import type { Threads } from "../../records/threads/threads.ts";

// A timer stands still while the machine sleeps, so the clock is read again this often.
const LOOK_EVERY_MS = 30_000;

/** Tells when the usage limit has reset, for each thread whose user asked to go on then. */
export class LimitWaits {
  private readonly timers = new Map<string, NodeJS.Timeout>();

  constructor(
    private readonly threads: Threads,
    private readonly onReset: (threadId: string) => void,
  ) {}

  watch(threadId: string): void {
    clearTimeout(this.timers.get(threadId));
    this.timers.delete(threadId);
    const { status, usageLimit } = this.threads.find(threadId) ?? {};
    if (status !== "active" || !usageLimit?.goesOn || usageLimit.resetsAt === null) return;
    const left = usageLimit.resetsAt - Date.now();
    if (left <= 0) this.onReset(threadId);
    else
      this.timers.set(
        threadId,
        setTimeout(() => this.watch(threadId), Math.min(left, LOOK_EVERY_MS)),
      );
  }

  close(): void {
    for (const timer of this.timers.values()) clearTimeout(timer);
  }
}

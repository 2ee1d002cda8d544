import { Refusal } from "@trestle/protocol/refusal";

const WINDOW_MS = 60_000;
const MOST_IN_WINDOW = 10;

/** Limits how many wrong pairing codes one address may send. */
export class Guesses {
  private readonly counts = new Map<string, number>();

  refuseIfSpent(address: string): void {
    if ((this.counts.get(address) ?? 0) < MOST_IN_WINDOW) return;
    throw new Refusal("TOO_MANY_REQUESTS", "Too many wrong links were tried. Wait a minute, then try again.");
  }

  count(address: string): void {
    const before = this.counts.get(address) ?? 0;
    this.counts.set(address, before + 1);
    if (before === 0) setTimeout(() => this.counts.delete(address), WINDOW_MS).unref();
  }
}

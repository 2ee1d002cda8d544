import { setTimeout as delay } from "node:timers/promises";
import { KiB } from "@trestle/protocol/limits";
import { CHANNEL_BACKLOG } from "@trestle/protocol/plugin";
import { Changes } from "@trestle/system/changes";

// A browser has no way to say "slow down", so each subscriber is given no more than a page can take in its stride.
const BYTES_PER_MS = 2 * KiB;
const BATCH_COST_BYTES = 2 * KiB;
const BATCH_BYTES = 256 * KiB;
const BURST_MS = 500;

/** A plugin's channels. They outlast its process, so that subscribers carry on after a restart. */
export class Channels {
  private readonly published = new Changes<{ channel: string; json: string }>();

  publish(channel: string, json: string): void {
    this.published.notify({ channel, json });
  }

  /** Batches of the values published from now on, as JSON text. The first is empty. */
  async *follow(channel: string, signal: AbortSignal | undefined): AsyncGenerator<string[]> {
    const waiting: string[] = [];
    const arrivals = new Changes();
    let behind = false;
    let paidUntil = 0;
    const stopListening = this.published.listen((value) => {
      if (value.channel !== channel) return;
      waiting.push(value.json);
      if (behind) waiting.splice(0, waiting.length - CHANNEL_BACKLOG);
      arrivals.notify();
    });
    try {
      for await (const _ of arrivals.follow(signal)) {
        behind = true;
        const { batch, bytes } = takeBatch(waiting);
        yield batch;
        const now = performance.now();
        paidUntil = Math.max(paidUntil, now - BURST_MS) + (bytes + BATCH_COST_BYTES) / BYTES_PER_MS;
        if (paidUntil > now) await delay(paidUntil - now);
        behind = false;
        if (waiting.length > 0) arrivals.notify();
      }
    } finally {
      stopListening();
    }
  }
}

/** One large message would hold up everything else on its connection. */
function takeBatch(waiting: string[]): { batch: string[]; bytes: number } {
  let bytes = 0;
  let count = 0;
  for (const json of waiting) {
    if (count > 0 && bytes + json.length > BATCH_BYTES) break;
    bytes += json.length;
    count++;
  }
  return { batch: waiting.splice(0, count), bytes };
}

import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { KiB, MiB } from "@trestle/protocol/limits";
import type { AgentEvent, AgentEvents } from "@trestle/protocol/plugin-agent";
import { Changes } from "@trestle/system/changes";

const KEPT = { characters: 4 * MiB, events: 10_000, afterLastFollowerMs: 60_000 };
// A browser has no way to say "slow down", so it is given no more than a page can take in its stride.
const BATCH = { characters: 128 * KiB, events: 500, pauseMs: 25 };

/** A thread's latest events. A place in it is its id and a count of the events before that place. */
class Feed {
  readonly changes = new Changes();
  id = randomUUID();
  followers = 0;
  expiry: NodeJS.Timeout | undefined;
  private kept: string[] = [];
  private dropped = 0;
  private characters = 0;

  get end(): number {
    return this.dropped + this.kept.length;
  }

  add(json: string): void {
    this.kept.push(json);
    this.characters += json.length;
    while (this.characters > KEPT.characters || this.kept.length > KEPT.events) {
      this.characters -= this.kept.shift()?.length ?? 0;
      this.dropped++;
    }
    this.changes.notify();
  }

  /** Null if some of those that follow this place are gone. */
  after(id: string | undefined, count: number): string[] | null {
    if (id !== this.id || !(count >= this.dropped && count <= this.end)) return null;
    const first = count - this.dropped;
    let room = BATCH.characters;
    return this.kept.slice(first, first + BATCH.events).filter((json, index) => {
      room -= json.length;
      return index === 0 || room >= 0;
    });
  }
}

/**
 * Carries the events of plugins' agents to their frames. The transcript is the plugin's, so only enough is kept to
 * see a follower over a dropped connection. One that has missed more is told to start over.
 */
export class AgentFeeds {
  private readonly feeds = new Map<string, Feed>();

  publish(threadId: string, event: AgentEvent): void {
    this.feeds.get(threadId)?.add(JSON.stringify(event));
  }

  /** Has every follower start over. */
  restart(threadId: string): void {
    const feed = this.feeds.get(threadId);
    if (!feed) return;
    feed.id = randomUUID();
    feed.changes.notify();
  }

  /** Each batch comes with the `place` from which to follow on. */
  async *follow(
    threadId: string,
    place: string | null,
    signal: AbortSignal | undefined,
  ): AsyncGenerator<AgentEvents & { place: string }> {
    const feed = this.feeds.get(threadId) ?? new Feed();
    this.feeds.set(threadId, feed);
    feed.followers++;
    clearTimeout(feed.expiry);
    let id = place?.split(":")[0];
    let count = Number(place?.split(":")[1]);
    try {
      for await (const _ of feed.changes.follow(signal)) {
        for (let batch = feed.after(id, count); batch?.length !== 0; batch = feed.after(id, count)) {
          id = feed.id;
          count = batch ? count + batch.length : feed.end;
          yield { place: `${id}:${count}`, fresh: batch === null, events: batch ?? [] };
          await delay(BATCH.pauseMs);
        }
      }
    } finally {
      if (--feed.followers === 0)
        feed.expiry = setTimeout(() => this.feeds.delete(threadId), KEPT.afterLastFollowerMs).unref();
    }
  }
}

import { randomUUID } from "node:crypto";
import type { Change, Published } from "@trestle/protocol/events";
import type { Database } from "../platform/database.ts";
import { isDiskFull } from "../platform/full-disk.ts";
import type { Logger } from "../platform/log.ts";

type Follow = (change: Published) => void;

/** Every committed change to a task, a thread or a turn. All who listen or follow hear them in the same order. */
export class EventStream {
  private readonly listeners = new Set<(change: Published) => unknown>();
  private readonly followers = new Map<string, Follow>();

  constructor(
    private readonly database: Database,
    private readonly log: Pick<Logger, "error">,
  ) {}

  /** Call it in the transaction that makes the change. Nobody hears of it before the commit. */
  publish(change: Change): void {
    const published = { ...change, id: randomUUID(), at: Date.now() };
    this.database.run("INSERT INTO events (event) VALUES (?)", JSON.stringify(published));
    this.database.afterCommit(() => {
      for (const listener of this.listeners) void this.tell(listener, published);
    });
    this.catchUp();
  }

  /** A listener hears only what happens while it listens. It is never awaited, and its failure is logged. */
  listen(listener: (change: Published) => unknown): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /**
   * A follower gets each event exactly once, whenever the bridge dies: its position is stored under its name, in
   * one transaction with what it writes. Add every follower before the first event is published.
   */
  follow(name: string, follow: Follow): void {
    this.followers.set(name, follow);
  }

  /** Gives the followers what they have not had, and forgets what all of them have. */
  catchUp(): void {
    this.database.afterCommit(() => {
      try {
        // What a power cut loses of this is done again, from the same events.
        this.database.unsynced(() => this.feedFollowers());
      } catch (error) {
        this.log.error({ err: error }, "could not follow the stored events");
      }
    });
  }

  private feedFollowers(): void {
    const { database } = this;
    const events = database.all<{ seq: number; event: string }>("SELECT * FROM events ORDER BY seq");
    const last = events.at(-1)?.seq;
    if (last === undefined) return;
    for (const [name, follow] of this.followers) {
      const stored = database.get<{ seq: number }>("SELECT seq FROM event_followers WHERE name = ?", name);
      for (const { seq, event } of events)
        if (seq > (stored?.seq ?? 0)) this.feed(follow, JSON.parse(event) as Published);
      database.run("INSERT OR REPLACE INTO event_followers VALUES (?, ?)", name, last);
    }
    database.run("DELETE FROM events WHERE seq <= ?", last);
  }

  /** An event that a follower can never take must not hold up those behind it. */
  private feed(follow: Follow, change: Published): void {
    try {
      this.database.transaction(() => follow(change));
    } catch (error) {
      if (isDiskFull(error)) throw error;
      this.log.error({ err: error, change: change.type }, "an event's follower failed");
    }
  }

  private async tell(listener: (change: Published) => unknown, change: Published): Promise<void> {
    try {
      await listener(change);
    } catch (error) {
      this.log.error({ err: error, change: change.type }, "an event listener failed");
    }
  }
}

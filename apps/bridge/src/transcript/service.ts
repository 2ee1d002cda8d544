import { LIMITS } from "@trestle/protocol/limits";
import {
  applyEvent,
  type ItemBody,
  type ItemChange,
  type Notice,
  type TranscriptEvent,
  type TranscriptItem,
  type TranscriptPage,
} from "@trestle/protocol/transcript";
import { Changes } from "@trestle/system/changes";
import type { TranscriptStore } from "./store.ts";

const END = Number.MAX_SAFE_INTEGER;

export class Transcripts {
  private readonly changes = new Changes<string>();

  constructor(private readonly store: TranscriptStore) {}

  /** Returns the new item's id. */
  add(threadId: string, body: ItemBody): number {
    return this.write(threadId, null, { type: "set", body });
  }

  notice(threadId: string, notice: Notice): void {
    this.add(threadId, { type: "notice", ...notice });
  }

  replace(threadId: string, item: number, body: ItemBody): void {
    this.write(threadId, item, { type: "set", body });
  }

  append(threadId: string, item: number, text: string): void {
    this.write(threadId, item, { type: "append", text });
  }

  page(threadId: string, before: number = END): TranscriptPage {
    const ids = this.store.itemIdsBefore(threadId, before, LIMITS.transcriptPageItems + 1);
    const oldest = ids.slice(0, LIMITS.transcriptPageItems).at(-1) ?? before;
    return {
      items: this.items(threadId, oldest, before),
      seq: this.store.lastSeq(threadId),
      hasOlder: ids.length > LIMITS.transcriptPageItems,
    };
  }

  /** Pages forwards, for a reader who has jumped into the middle. */
  pageFrom(threadId: string, from: number): { items: TranscriptItem[]; hasNewer: boolean } {
    const size = LIMITS.transcriptPageItems;
    const next = this.store.itemIdsFrom(threadId, from, size + 1)[size];
    return { items: this.items(threadId, from, next), hasNewer: next !== undefined };
  }

  items(threadId: string, from: number, before: number = END): TranscriptItem[] {
    const items = new Map<number, TranscriptItem>();
    for (const event of this.store.eventsOfItems(threadId, from, before)) {
      const item = applyEvent(items.get(event.item), event);
      if (item) items.set(item.id, item);
    }
    return [...items.values()];
  }

  /** Every event after `seq`, stored or still to come, in batches that are never empty. */
  async *follow(
    threadId: string,
    seq: number,
    signal: AbortSignal | undefined,
  ): AsyncGenerator<TranscriptEvent[]> {
    let cursor = seq;
    for await (const _ of this.changes.follow(signal, threadId)) {
      for (;;) {
        const events = this.store.eventsAfter(threadId, cursor);
        const last = events.at(-1);
        if (!last) break;
        cursor = last.seq;
        yield events;
      }
    }
  }

  private write(threadId: string, item: number | null, change: ItemChange): number {
    const seq = this.store.lastSeq(threadId) + 1;
    this.store.insert(threadId, { seq, item: item ?? seq, at: Date.now(), change });
    this.changes.notify(threadId);
    return seq;
  }
}

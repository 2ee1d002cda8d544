import { setImmediate as yieldToOthers } from "node:timers/promises";
import { LIMITS } from "@trestle/protocol/limits";
import {
  applyEvent,
  type ItemBody,
  type ItemChange,
  isUnfinished,
  type Notice,
  type TranscriptEvent,
  type TranscriptItem,
  type TranscriptPage,
} from "@trestle/protocol/transcript";
import { Changes } from "@trestle/system/changes";
import type { OpenItems } from "./open-items.ts";
import type { TranscriptStore } from "./store.ts";

type ToolBody = Extract<ItemBody, { type: "tool" }>;

const END = Number.MAX_SAFE_INTEGER;

const goesOn = (item: TranscriptItem | undefined): boolean =>
  item?.body.type === "tool" && item.body.call.background === true && isUnfinished(item.body.call);

export class Transcripts {
  private readonly changes = new Changes<string>();

  constructor(
    private readonly store: TranscriptStore,
    readonly open: OpenItems,
  ) {}

  /** Returns the new item's id. */
  add(threadId: string, body: ItemBody, at?: number): number {
    return this.write(threadId, null, { type: "set", body }, at);
  }

  notice(threadId: string, notice: Notice): void {
    this.add(threadId, { type: "notice", ...notice });
  }

  replace(threadId: string, id: number, body: ItemBody): void {
    this.write(threadId, id, { type: "set", body }, this.item(threadId, id)?.at);
  }

  /** What is left out stays as it was. */
  changeTool(threadId: string, id: number, change: Partial<ToolBody>): void {
    const item = this.item(threadId, id);
    if (item?.body.type === "tool")
      this.write(threadId, id, { type: "set", body: { ...item.body, ...change } }, item.at);
  }

  grow(threadId: string, item: number, growth: Exclude<ItemChange, { type: "set" }>): void {
    this.write(threadId, item, growth);
  }

  /** Makes one row of an item that has stopped growing. It keeps its last number, so no follower is sent it again. */
  compact(threadId: string, id: number): void {
    const item = this.item(threadId, id);
    if (item)
      this.store.write(threadId, {
        seq: item.seq,
        item: id,
        at: item.at,
        change: { type: "set", body: item.body },
      });
  }

  /** Closes what a turn left open, so that nothing spins or grows for ever. Calls in the background go on. */
  closeFrom(threadId: string, from: number): void {
    for (const id of this.store.grownItems(threadId, from)) this.compact(threadId, id);
    for (const item of this.items(threadId, from)) if (!goesOn(item)) this.close(threadId, item);
    for (const { key, item } of this.open.list(threadId))
      if (!goesOn(this.item(threadId, item))) this.open.remove(threadId, key);
  }

  /** For an agent that is gone: closes the calls that it had in the background. */
  closeBackground(threadId: string): void {
    for (const { key, item: id } of this.open.list(threadId)) {
      const item = this.item(threadId, id);
      if (!item || !goesOn(item)) continue;
      this.close(threadId, item);
      this.open.remove(threadId, key);
    }
  }

  /** No item that is still to come has a lower id. */
  nextId(threadId: string): number {
    return this.store.lastSeq(threadId) + 1;
  }

  item(threadId: string, id: number): TranscriptItem | undefined {
    return this.items(threadId, id, id + 1)[0];
  }

  page(threadId: string, before: number = END): TranscriptPage {
    const ids = this.store.itemIdsBefore(threadId, before, LIMITS.transcriptPageItems + 1);
    const oldest = ids.slice(0, LIMITS.transcriptPageItems).at(-1) ?? before;
    return {
      items: this.shown(threadId, oldest, before),
      seq: this.store.lastSeq(threadId),
      hasOlder: ids.length > LIMITS.transcriptPageItems,
    };
  }

  /** Pages forwards, for a reader who has jumped into the middle. */
  pageFrom(threadId: string, from: number): { items: TranscriptItem[]; hasNewer: boolean } {
    const size = LIMITS.transcriptPageItems;
    const next = this.store.itemIdsFrom(threadId, from, size + 1)[size];
    return { items: this.shown(threadId, from, next), hasNewer: next !== undefined };
  }

  shown(threadId: string, from: number, before: number = END): TranscriptItem[] {
    return this.items(threadId, from, before).filter(({ body }) => body.type !== "withdrawn");
  }

  /** All that is shown, a page at a time, with room for other work in between. */
  async *pages(threadId: string): AsyncGenerator<TranscriptItem[]> {
    for (let from: number | undefined = 0; from !== undefined; await yieldToOthers()) {
      const { items, hasNewer } = this.pageFrom(threadId, from);
      yield items;
      from = hasNewer ? (items.at(-1)?.id ?? from) + 1 : undefined;
    }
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

  private close(threadId: string, { id, body }: TranscriptItem): void {
    if (body.type === "compaction" && body.status === "running")
      this.replace(threadId, id, { ...body, status: "failed" });
    if (body.type !== "tool") return;
    if (isUnfinished(body.call))
      this.changeTool(threadId, id, { call: { ...body.call, status: "cancelled" } });
    if (body.approval?.state === "pending")
      this.changeTool(threadId, id, { approval: { ...body.approval, state: "cancelled" } });
  }

  private write(threadId: string, item: number | null, change: ItemChange, at = Date.now()): number {
    const seq = this.nextId(threadId);
    this.store.write(threadId, { seq, item: item ?? seq, at, change });
    this.changes.notify(threadId);
    return seq;
  }
}

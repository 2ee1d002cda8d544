import type { TranscriptItem } from "@trestle/protocol/transcript";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { PastTurn, TurnStore } from "../../records/turns.ts";

/** A conversation that took place elsewhere. Its turns name its items by the ids that those had there. */
export interface Past {
  items: Omit<TranscriptItem, "seq">[];
  turns: PastTurn[];
}

/** Call it in the transaction that stores the thread. */
export function writePast(
  transcripts: Transcripts,
  turnStore: TurnStore,
  threadId: string,
  { items, turns }: Past,
): void {
  const ids = new Map<number | null | undefined, number>();
  const firsts: number[] = [];
  for (const { id, at, body } of items) {
    const copy = transcripts.add(threadId, { ...body, parent: ids.get(body.parent) }, at);
    ids.set(id, copy);
    while ((turns[firsts.length]?.firstItem ?? Number.POSITIVE_INFINITY) <= id) firsts.push(copy);
  }
  for (const [index, { number, messageItem, startedAt, endedAt }] of turns.entries()) {
    const firstItem = firsts[index] ?? transcripts.nextId(threadId);
    turnStore.addPast(threadId, {
      number,
      startedAt,
      endedAt,
      firstItem,
      messageItem: ids.get(messageItem) ?? null,
    });
  }
}

import type { TranscriptItem } from "@trestle/protocol/transcript";
import { type Entry, toEntry } from "@trestle/protocol/transcript-text";
import type { Api } from "./connection.ts";
import { printable, styled } from "./output.ts";

export async function readTranscript(api: Api, threadId: string): Promise<Entry[]> {
  const pages: TranscriptItem[][] = [];
  for (let hasOlder = true; hasOlder; ) {
    const page = await api.transcript.page.query({ threadId, before: pages[0]?.[0]?.id });
    pages.unshift(page.items);
    hasOlder = page.hasOlder;
  }
  return pages.flat().flatMap((item) => toEntry(item.body) ?? []);
}

export function describeTranscript(entries: Entry[]): string {
  if (entries.length === 0) return "Nothing has been said yet.";
  return entries.map(({ role, text }) => `${styled("bold", role)}\n${printable(text)}`).join("\n\n");
}

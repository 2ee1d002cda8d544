import type { FoundText } from "@trestle/protocol/conversation";
import { LIMITS } from "@trestle/protocol/limits";
import { toEntry } from "@trestle/protocol/transcript-text";
import type { Transcripts } from "../../records/transcript/transcripts.ts";

const CONTEXT = 60;

/** Every place that has the text as it is typed, in any case. Oldest first, and past the limit only the latest. */
export async function findInThread(
  transcripts: Transcripts,
  threadId: string,
  wanted: string,
): Promise<FoundText[]> {
  const pattern = new RegExp(wanted.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"), "giu");
  let found: FoundText[] = [];
  for await (const page of transcripts.pages(threadId)) {
    for (const { id: item, body } of page) {
      const text = body.type === "thought" ? body.text : (toEntry(body)?.text ?? "");
      let room: number = LIMITS.foundInThread;
      for (const { 0: match, index } of text.matchAll(pattern)) {
        if (room-- === 0) break;
        const end = index + match.length;
        found.push({
          item,
          match,
          before: text.slice(Math.max(0, index - CONTEXT), index),
          after: text.slice(end, end + CONTEXT),
        });
      }
    }
    found = found.slice(-LIMITS.foundInThread);
  }
  return found;
}

import type { FoundText } from "@trestle/protocol/conversation";
import { LIMITS } from "@trestle/protocol/limits";
import { literalPattern } from "@trestle/protocol/literal-pattern";
import { toEntry } from "@trestle/protocol/transcript-text";
import type { Transcripts } from "../../records/transcript/transcripts.ts";

const CONTEXT = 60;
const MARK = /[*_~`[\]]/;
/** What Markdown has between two characters that are drawn side by side. */
const UNDRAWN = "(?:[*_~`[]|\\]\\([^\\s)]{0,300}\\)){0,4}";

/** No marks are skipped before one that is looked for, since the search could then go back and try every way. */
const asDrawn = (wanted: string): string =>
  [...wanted]
    .map((each, index) => (index === 0 || MARK.test(each) ? "" : UNDRAWN) + literalPattern(each))
    .join("");

/** Every place that has the text as it is typed, in any case. Oldest first, and past the limit only the latest. */
export async function findInThread(
  transcripts: Transcripts,
  threadId: string,
  wanted: string,
): Promise<FoundText[]> {
  const [plain, drawn] = [new RegExp(literalPattern(wanted), "giu"), new RegExp(asDrawn(wanted), "giu")];
  let found: FoundText[] = [];
  for await (const page of transcripts.pages(threadId)) {
    for (const { id: item, body } of page) {
      const text = body.type === "thought" ? body.text : (toEntry(body)?.text ?? "");
      let room: number = LIMITS.foundInThread;
      for (const { 0: match, index } of text.matchAll(
        body.type === "agent" || body.type === "thought" ? drawn : plain,
      )) {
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

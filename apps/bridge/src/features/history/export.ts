import type { ExportFormat } from "@trestle/protocol/conversation";
import type { Thread } from "@trestle/protocol/thread";
import type { TranscriptItem } from "@trestle/protocol/transcript";
import { toEntry } from "@trestle/protocol/transcript-text";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TurnStore } from "../../records/turns.ts";

export async function exportThread(
  transcripts: Transcripts,
  turns: TurnStore,
  thread: Thread,
  format: ExportFormat,
): Promise<string> {
  const items: Omit<TranscriptItem, "seq">[] = [];
  for await (const page of transcripts.pages(thread.id))
    items.push(...page.map(({ id, at, body }) => ({ id, at, body })));
  const { id, title, provider, model, branch, baseBranch, createdAt } = thread;
  if (format === "json") {
    const about = { id, title, provider, model, branch, baseBranch, createdAt };
    return `${JSON.stringify({ thread: about, turns: turns.summaries(id), items }, null, 2)}\n`;
  }
  const parts = [
    `# ${title}`,
    [provider, model, branch, new Date(createdAt).toISOString()].filter(Boolean).join(" · "),
  ];
  let speaker = "";
  for (const { body } of items) {
    const entry = toEntry(body);
    if (!entry) continue;
    const next = { user: "User", agent: "Agent", tool: "Agent", notice: speaker }[entry.role];
    if (next !== speaker || entry.role === "user") parts.push(`## ${next}`);
    speaker = next;
    if (entry.role === "tool") parts.push(fenced(entry.text));
    else parts.push(entry.role === "notice" ? entry.text.replace(/^/gm, "> ") : entry.text);
  }
  return `${parts.join("\n\n")}\n`;
}

/** The fence is longer than any in the text. */
function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}

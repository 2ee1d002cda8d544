import { type Notice, sentText, type TranscriptItem } from "@trestle/protocol/transcript";
import { toEntry } from "@trestle/protocol/transcript-text";
import type { Transcripts } from "../../records/transcript/transcripts.ts";

const RECAP_CHARACTERS = 60_000;
const MESSAGE_CHARACTERS = 8000;
const CALL_CHARACTERS = 200;
// Earlier calls say little that the answers after them do not.
const RECENT_CALLS = 40;
const MOST_PAGES = 50;
const UNDO_NOTICE = /^(Undid|Redid) "/;

export const recapGiven = (hadConversation: boolean): Notice => ({
  level: "info",
  text: hadConversation
    ? "The agent could not resume its own record of this conversation, so it was given the recent messages."
    : "The agent was given a recap of the conversation so far.",
});

const clip = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most / 2)} […] ${text.slice(-most / 2)}` : text;

function lineOf({ body }: TranscriptItem): string | undefined {
  if (body.parent !== undefined) return undefined;
  if (body.type === "user") {
    const text = sentText(body);
    return text === null ? undefined : `User: ${clip(text, MESSAGE_CHARACTERS)}`;
  }
  if (body.type === "agent") return `You: ${clip(body.text, MESSAGE_CHARACTERS)}`;
  // Without these, the agent would take work that was undone to be there still.
  if (body.type === "notice" && UNDO_NOTICE.test(body.text)) return `The user's step: ${body.text}`;
  if (body.type === "question" || body.type === "plan")
    return `Your ${body.type === "plan" ? "todos" : "question"}: ${clip(toEntry(body)?.text ?? "", MESSAGE_CHARACTERS)}`;
  if (body.type !== "tool") return undefined;
  const { status, command, title, plan } = body.call;
  return plan
    ? `Your plan: ${clip(plan, MESSAGE_CHARACTERS)}`
    : `Your tool call (${status}): ${clip(command ?? title, CALL_CHARACTERS)}`;
}

/** A conversation as plain text, for an agent that has no record of it: its latest part, and always its first request. */
export function recapOf(transcripts: Transcripts, threadId: string): string | null {
  const lines: string[] = [];
  let [room, calls, oldest] = [RECAP_CHARACTERS, 0, Number.MAX_SAFE_INTEGER];
  for (let pages = 0, hasOlder = true; hasOlder && room > 0 && pages < MOST_PAGES; pages++) {
    const page = transcripts.page(threadId, oldest);
    hasOlder = page.hasOlder;
    for (const item of page.items.reverse()) {
      if (room <= 0) break;
      oldest = item.id;
      const line = lineOf(item);
      if (!line || (line.startsWith("Your tool") && ++calls > RECENT_CALLS)) continue;
      lines.unshift(line);
      room -= line.length;
    }
  }
  const first = transcripts.pageFrom(threadId, 0).items.find(({ body }) => body.type === "user");
  if (first && first.id < oldest) lines.unshift(lineOf(first) ?? "", "[…]");
  if (lines.length === 0) return null;
  return `This conversation is under way, and you have no record of it. Here is one, for context only:\n\n${lines.join("\n\n")}\n\nThe user's new message follows.`;
}

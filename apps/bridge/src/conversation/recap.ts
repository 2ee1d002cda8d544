import type { TranscriptItem } from "@trestle/protocol/transcript";

const RECAP_CHARACTERS = 40_000;

/** The latest part of a conversation as plain text, for an agent that has lost its own record of it. */
export function recapOf(items: TranscriptItem[]): string | null {
  const lines = items.flatMap(({ body }) => {
    if (body.type === "user") return `User: ${body.text}`;
    if (body.type === "agent") return `You: ${body.text}`;
    return body.type === "tool"
      ? `Your tool call (${body.call.status}): ${body.call.command ?? body.call.title}`
      : [];
  });
  if (lines.length === 0) return null;
  const record = lines.join("\n\n").slice(-RECAP_CHARACTERS);
  return `You were restarted during a conversation. This is a record of it, for context only:\n\n${record}\n\nThe user's new message follows.`;
}

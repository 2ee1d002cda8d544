import type { Notice, TranscriptItem } from "@trestle/protocol/transcript";

const RECAP_CHARACTERS = 40_000;

export const RECAP_GIVEN: Notice = {
  level: "info",
  text: "The agent could not resume its own record of this conversation, so it was given the recent messages.",
};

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

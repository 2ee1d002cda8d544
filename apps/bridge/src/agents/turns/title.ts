import type { Message } from "@trestle/protocol/thread";

const TITLE_CHARACTERS = 60;

/** The message's first line, or else its file's name, cut at a word. */
export function titleFrom(message: Message | undefined): string {
  const text = message?.text.trimStart() || message?.attachments[0]?.name || "";
  const [firstLine = ""] = text.slice(0, 1000).split("\n");
  const characters = Array.from(firstLine.replace(/\s+/g, " ").trim());
  if (characters.length === 0) return "New thread";
  if (characters.length <= TITLE_CHARACTERS) return characters.join("");
  const start = characters.slice(0, TITLE_CHARACTERS).join("");
  return `${start.replace(/ \S{0,20}$/, "")}…`;
}

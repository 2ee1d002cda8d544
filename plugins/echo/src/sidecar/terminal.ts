import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { createInterface } from "node:readline";

/** So that a line fits an event, however it is escaped. */
const LONGEST_LINE = 8000;

/** The agent's own terminal UI, which a handoff runs. It leaves each line in `inbox`. */
export async function chatInTerminal(inbox: string): Promise<void> {
  console.log("Echo continues here.\nCtrl+D goes back to the chat.");
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  lines.prompt();
  for await (const line of lines) {
    const text = line.slice(0, LONGEST_LINE);
    appendFileSync(inbox, `${text}\n`);
    console.log(`echo: ${text}`);
    lines.prompt();
  }
}

export function takeInbox(inbox: string): string[] {
  const lines = readFileSync(inbox, { encoding: "utf8", flag: "a+" }).split("\n");
  rmSync(inbox);
  return lines.filter((line) => line.trim() !== "");
}

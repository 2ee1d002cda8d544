import type { CheckResult } from "@trestle/protocol/checks";
import { quoted, withoutMentions } from "@trestle/protocol/quoted";

const MOST_CHARACTERS = 8000;

/** Asks an agent to make the check pass. */
export function failureMessage(lead: string, { command, output }: CheckResult): string {
  const end = withoutMentions(output.slice(-MOST_CHARACTERS));
  return [
    quoted(`${lead} The command is:`, command),
    quoted("This is the end of what it printed:", end || "(nothing)"),
    "Fix the cause, without weakening or changing the check. It runs again when you have finished.",
  ].join("\n\n");
}

import { isAtWork } from "@trestle/protocol/activity";
import type { Thread } from "@trestle/protocol/thread";
import { printable } from "./output.ts";

const MOST_NAMED = 5;

/** What stopping the bridge would interrupt, or null. Agents in terminals outlive it, unless those end too. */
export function describeBusy(threads: Thread[], terminalsToo: boolean): string | null {
  const busy = threads
    .filter(({ status, kind }) => status === "active" && (terminalsToo || kind !== "terminal"))
    .filter(isAtWork);
  if (busy.length === 0) return null;
  const names = busy.slice(0, MOST_NAMED).map(({ title }) => `  ${printable(title)}`);
  const more = busy.length > MOST_NAMED ? [`  and ${busy.length - MOST_NAMED} more`] : [];
  const heading = busy.length === 1 ? "An agent is at work:" : `${busy.length} agents are at work:`;
  return [heading, ...names, ...more].join("\n");
}

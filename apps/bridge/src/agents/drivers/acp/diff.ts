import { LIMITS } from "@trestle/protocol/limits";
import type { DiffHunk, FileDiff } from "@trestle/protocol/transcript";
import { structuredPatch } from "diff";

// Past this, the change is shown as a replacement of the whole text, and the bridge stays responsive.
const COMPARE_BUDGET_MS = 40;

/** Agents send the text before and after. Only the hunks are worth storing. */
export function diffFile(path: string, before: string | null | undefined, after: string): FileDiff {
  const patch = before
    ? structuredPatch("", "", before, after, "", "", { context: 3, timeout: COMPARE_BUDGET_MS })
    : undefined;
  const whole: DiffHunk = {
    oldStart: 1,
    newStart: 1,
    lines: [...marked("-", before), ...marked("+", after)],
  };
  const diff: FileDiff = { path, created: !before, additions: 0, deletions: 0, hunks: [], omittedLines: 0 };
  let room: number = LIMITS.toolOutputCharacters;
  for (const { oldStart, newStart, lines } of patch?.hunks ?? [whole]) {
    const kept: string[] = [];
    for (const line of lines) {
      // "\ No newline at end of file"
      if (line.startsWith("\\")) continue;
      if (line.startsWith("+")) diff.additions++;
      if (line.startsWith("-")) diff.deletions++;
      room -= line.length;
      if (room >= 0) kept.push(line);
      else diff.omittedLines++;
    }
    if (kept.length > 0) diff.hunks.push({ oldStart, newStart, lines: kept });
  }
  return diff;
}

function marked(sign: string, text: string | null | undefined): string[] {
  if (!text) return [];
  return text
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => sign + line);
}

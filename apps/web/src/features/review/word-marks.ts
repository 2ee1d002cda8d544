import { diffWordsWithSpace } from "diff";
import type { Pieces } from "../files/line-colours.tsx";
import type { Line } from "../timeline/diff-rows.ts";

type Span = [from: number, to: number];

const LONGEST_LINE = 1000;
const MOST_EDITS = 40;
/** Of lines that have less in common, nearly all would be marked, which tells nothing. */
const LEAST_KEPT_SHARE = 0.4;

const MARKS: Record<string, string> = {
  "+": "rounded-xs bg-success/20",
  "-": "rounded-xs bg-destructive/20",
};

/** Each changed line with the one in whose place it stands, both ways round. */
export function counterparts(lines: Line[]): Map<Line, Line> {
  const pairs = new Map<Line, Line>();
  let removed: Line[] = [];
  for (const [index, line] of lines.entries()) {
    const other = line.sign === "+" && removed.shift();
    if (other) pairs.set(line, other).set(other, line);
    if (line.sign === " " || (line.sign === "-" && lines[index - 1]?.sign === "+")) removed = [];
    if (line.sign === "-") removed.push(line);
  }
  return pairs;
}

function changedSpans(line: Line, other: Line): Span[] {
  const isAdded = line.sign === "+";
  const [before = "", after = ""] = (isAdded ? [other, line] : [line, other]).map(({ text }) => text);
  if (Math.max(before.length, after.length) > LONGEST_LINE) return [];
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS }) ?? [];
  const size = (text: string): number => text.replace(/\s/g, "").length;
  const kept = size(parts.flatMap(({ added, removed, value }) => (added || removed ? [] : value)).join(""));
  if (kept < LEAST_KEPT_SHARE * Math.min(size(before), size(after))) return [];
  const spans: Span[] = [];
  let position = 0;
  for (const { added, removed, value } of parts.filter((part) => !(isAdded ? part.removed : part.added))) {
    if (added || removed) spans.push([position, position + value.length]);
    position += value.length;
  }
  return spans;
}

/** Cuts a line's coloured pieces where its words differ from the other line's, and marks those. */
export function markWords(pieces: Pieces, line: Line, other: Line): Pieces {
  const spans = changedSpans(line, other);
  let end = 0;
  return pieces.flatMap(({ text, classes }) => {
    const start = end;
    end += text.length;
    const cuts = [start, ...spans.flat().filter((cut) => cut > start && cut < end)];
    return cuts.map((from, index) => ({
      text: text.slice(from - start, (cuts[index + 1] ?? end) - start),
      classes,
      mark: spans.some(([first, last]) => from >= first && from < last) ? MARKS[line.sign] : undefined,
    }));
  });
}

import { linesLabel } from "../composer/quoting.ts";
import { type Line, numberOf } from "../timeline/diff-rows.ts";

export interface Comment {
  id: string;
  path: string;
  /** A removed line is counted in the old file, and any other in the new. */
  removed: boolean;
  /** The last of its lines. */
  line: number;
  /** Its lines as they were when the comment was written. */
  quote: string;
  /** The lines around those, nearest first, by which its place is found again. */
  around?: { above: string[]; below: string[] };
  text: string;
  sent?: true;
  /** The agent that found it, until the user keeps it as their own. */
  proposedBy?: string;
}

/** Where a comment's last line is now. */
export interface Whereabouts {
  line: number;
  /** Its lines no longer read as they did. */
  changed: boolean;
}

/** One side of a file, by line number. It may have gaps. */
export type Side = Map<number, string>;

const QUOTED_CHARACTERS = 300;
const QUOTED_LINES = 12;
const NEIGHBOURS = [1, 2];
/** An unchanged line outweighs its neighbours on one side, and not those on both. */
const OWN_WEIGHT = 2.5;

export const isWritten = (comment: Comment): boolean => comment.text.trim() !== "";

export const isUnsent = (comment: Comment): boolean => isWritten(comment) && !comment.sent;

export const lengthOf = ({ quote }: Comment): number => quote.split("\n").length;

export const placeOf = (comment: Comment): string => {
  const { path, line, removed } = comment;
  const length = lengthOf(comment);
  return (
    linesLabel(path, line - length + 1, line) + (removed ? ` (removed line${length > 1 ? "s" : ""})` : "")
  );
};

/** What a comment on these lines is about. Removed lines count only if there are no others. */
export function subjectOf(
  lines: Line[],
  sides: Record<"old" | "new", Side>,
): Pick<Comment, "removed" | "line" | "quote" | "around"> {
  const removed = lines.every(({ sign }) => sign === "-");
  const numbers = lines
    .filter(({ sign }) => removed || sign !== "-")
    .map(numberOf)
    .sort((a, b) => a - b);
  const [first = 0, last = first] = [numbers[0], numbers.at(-1)];
  const at = (number: number): string => sides[removed ? "old" : "new"].get(number) ?? "";
  return {
    removed,
    line: last,
    quote: Array.from({ length: last - first + 1 }, (_, index) => at(first + index)).join("\n"),
    around: {
      above: NEIGHBOURS.map((step) => at(first - step)),
      below: NEIGHBOURS.map((step) => at(last + step)),
    },
  };
}

/** Follows a comment's lines as others are added and removed, and finds the place of those that replaced them. */
export function locate(comment: Comment, side: Side): Whereabouts {
  const quoted = comment.quote.split("\n");
  const reads = (number: number, text: string): boolean => side.get(number)?.trimEnd() === text.trimEnd();
  // A brace or a blank line says little about where it is.
  const weightOf = (text: string): number => (text.trim().length > 2 ? 1 : 0.25);
  const ownWeight = OWN_WEIGHT * weightOf(comment.quote);
  let best = { line: comment.line, changed: true, score: 0 };
  for (const line of side.keys()) {
    const first = line - quoted.length + 1;
    const changed = !quoted.every((text, index) => reads(first + index, text));
    let score = changed ? 0 : ownWeight;
    for (const [index, text] of comment.around?.above.entries() ?? [])
      if (reads(first - index - 1, text)) score += weightOf(text);
    for (const [index, text] of comment.around?.below.entries() ?? [])
      if (reads(line + index + 1, text)) score += weightOf(text);
    if (changed && score < 1) continue;
    const isNearer = Math.abs(line - comment.line) < Math.abs(best.line - comment.line);
    if (score > best.score || (score === best.score && isNearer)) best = { line, changed, score };
  }
  return { line: best.line, changed: best.changed };
}

function quoteOf({ quote }: Comment): string {
  const lines = quote.includes("\n") ? quote.split("\n") : [quote.trim()];
  const shown =
    lines.length > QUOTED_LINES ? [...lines.slice(0, QUOTED_LINES - 2), "…", ...lines.slice(-1)] : lines;
  return shown.map((line) => `> ${line.trimEnd().slice(0, QUOTED_CHARACTERS)}`).join("\n");
}

/** Plain text, so that every kind of provider can take it. */
export function reviewMessage(summary: string, comments: Comment[]): string {
  const parts = comments
    .toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
    .map((comment) => `${placeOf(comment)}\n${quoteOf(comment)}\n${comment.text.trim()}`);
  return [summary.trim() || "Please address these review comments.", ...parts].join("\n\n");
}

export interface Comment {
  id: string;
  path: string;
  /** A removed line is counted in the old file, and any other in the new. */
  removed: boolean;
  line: number;
  /** The line as it was when the comment was written. */
  quote: string;
  text: string;
}

const QUOTED_CHARACTERS = 300;

export const isWritten = (comment: Comment): boolean => comment.text.trim() !== "";

export const placeOf = ({ path, line, removed }: Comment): string =>
  `${path}:${line}${removed ? " (removed line)" : ""}`;

/** Plain text, so that every kind of provider can take it. */
export function reviewMessage(summary: string, comments: Comment[]): string {
  const parts = comments
    .toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
    .map(
      (comment) =>
        `${placeOf(comment)}\n> ${comment.quote.trim().slice(0, QUOTED_CHARACTERS)}\n${comment.text.trim()}`,
    );
  return [summary.trim() || "Please address these review comments.", ...parts].join("\n\n");
}

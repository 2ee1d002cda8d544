import type { ReviewComment } from "@trestle/protocol/pull-request";
import type { JSX } from "solid-js";
import { ColouredLine, colourLines, type Pieces } from "../files/line-colours.tsx";
import { type Block, type Line, numberOf } from "../timeline/diff-rows.ts";
import { TINTS } from "../timeline/diff-view.tsx";
import { CommentCards, type PlacedComment } from "./comment-card.tsx";
import { type Comment, lengthOf } from "./comments.ts";
import { RemarkCards } from "./remark-card.tsx";
import { useReview } from "./review-context.ts";
import { markWords } from "./word-marks.ts";

/** The line that each `data-line` element draws. */
export const drawnLines = new WeakMap<Element, Line>();

export const isQuotedBy = (place: Pick<Comment, "line" | "removed" | "quote">, line: Line): boolean =>
  place.line === numberOf(line) &&
  place.removed === (line.sign === "-") &&
  place.quote.trimEnd() === line.text.trimEnd();

export const endsAt = ({ comment, line: last }: PlacedComment, line: Line): boolean =>
  comment.removed === (line.sign === "-") && last === numberOf(line);

const covers = ({ comment, line: last }: PlacedComment, line: Line): boolean =>
  comment.removed === (line.sign === "-") &&
  numberOf(line) <= last &&
  numberOf(line) > last - lengthOf(comment);

function colour({ rows }: Block, path: string, pairs: Map<Line, Line>): Map<Line, Pieces> {
  const lines = [...new Set(rows.flat())].filter((line) => line !== null);
  const coloured = new Map<Line, Pieces>();
  for (const otherSide of ["+", "-"]) {
    const side = lines.filter(({ sign }) => sign !== otherSide);
    const pieces = colourLines(
      side.map(({ text }) => text),
      path,
    );
    for (const [index, line] of side.entries()) {
      const [own = [], other] = [pieces[index], pairs.get(line)];
      coloured.set(line, other ? markWords(own, line, other) : own);
    }
  }
  return coloured;
}

interface Props {
  path: string;
  block: Block;
  pairs: Map<Line, Line>;
  comments: PlacedComment[];
  /** From the pull request's reviewers. */
  remarks: ReviewComment[];
  /** The first changed line of each hunk. Tab stops at the first of these, and the arrow keys reach every line. */
  hunkStarts: (Line | undefined)[];
  onComment(line: Line, extend: boolean): void;
  onEdit(line: Line): void;
}

export function DiffBlock(props: Props): JSX.Element {
  const { path, block, pairs, hunkStarts } = props;
  const coloured = colour(block, path, pairs);
  const mayComment = useReview().subject.environment.isOwner;

  const cell = (line: Line | null, oldSide: boolean): JSX.Element => {
    if (!line) return <div class="bg-muted" />;
    // The split view shows an unchanged line twice.
    const isCopy = oldSide && line.sign === " ";
    const onKeyDown = (event: KeyboardEvent): void => {
      if (event.key !== "e" || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      props.onEdit(line);
    };
    return (
      <div
        ref={(element) => drawnLines.set(element, line)}
        data-line
        data-hunk={hunkStarts.includes(line) ? "" : undefined}
        tabIndex={!mayComment && hunkStarts.includes(line) ? -1 : undefined}
        class={`group/line flex min-w-0 scroll-mt-10 ${TINTS[line.sign] ?? ""}`}
      >
        <button
          type="button"
          disabled={!mayComment}
          data-row={isCopy ? undefined : ""}
          tabIndex={line === hunkStarts[0] ? 0 : -1}
          aria-label={`Comment on ${line.sign === "-" ? "removed " : ""}line ${numberOf(line)}`}
          title={mayComment ? "Comment on this line. With Shift, extend the comment to it" : undefined}
          class="h-5 min-w-9 flex-none scroll-mt-10 select-none rounded-sm px-1 text-right text-muted-foreground enabled:group-hover/line:bg-primary enabled:group-hover/line:text-primary-foreground"
          onClick={({ shiftKey }) => props.onComment(line, shiftKey)}
          onKeyDown={onKeyDown}
        >
          {oldSide ? line.oldNumber : numberOf(line)}
        </button>
        <span
          class={`w-4 flex-none select-none border-l-2 text-center text-muted-foreground ${props.comments.some((placed) => covers(placed, line)) ? "border-primary" : "border-transparent"}`}
        >
          {line.sign}
        </span>
        <ColouredLine pieces={coloured.get(line)} />
        {line.unterminated && (
          <span class="select-none pr-2 font-sans text-muted-foreground">no newline</span>
        )}
      </div>
    );
  };

  return block.rows.map((row) => (
    <>
      <div class={row.length === 2 ? "grid grid-cols-2 divide-x font-mono" : "font-mono"}>
        {row.map((line, side) => cell(line, row.length === 2 && side === 0))}
      </div>
      <CommentCards
        comments={props.comments.filter((placed) => row.some((line) => line && endsAt(placed, line)))}
      />
      <RemarkCards
        path={props.path}
        comments={props.remarks.filter(({ place }) =>
          row.some((line) => line && place && isQuotedBy(place, line)),
        )}
      />
    </>
  ));
}

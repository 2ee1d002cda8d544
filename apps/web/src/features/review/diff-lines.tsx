import { newId } from "@trestle/protocol/ids";
import type { ReviewComment } from "@trestle/protocol/pull-request";
import type { DiffHunk } from "@trestle/protocol/transcript";
import { createMemo, createSignal, For, type JSX, Show } from "solid-js";
import { moveBetweenRows } from "../../ui/arrow-keys.ts";
import { Button } from "../../ui/button.tsx";
import { count } from "../../ui/format.ts";
import { ColouredLine, colourLines, type Pieces } from "../files/line-colours.tsx";
import { type Block, blocksOf, type Line, linesOf, numberOf } from "../timeline/diff-rows.ts";
import { TINTS } from "../timeline/diff-view.tsx";
import { discard } from "./actions.ts";
import { CommentCards, editComment } from "./comment-card.tsx";
import type { Comment } from "./comments.ts";
import { RemarkCards } from "./remark-card.tsx";
import { diffLook, useReview } from "./review-context.ts";
import { isCurrent } from "./scope.ts";

const ROWS_AT_ONCE = 1000;

const isAbout = (comment: Pick<Comment, "line" | "removed" | "quote">, line: Line): boolean =>
  comment.line === numberOf(line) &&
  comment.removed === (line.sign === "-") &&
  comment.quote.trimEnd() === line.text.trimEnd();

interface DiffLinesProps {
  path: string;
  version: string;
  hunks: DiffHunk[];
  omittedLines: number;
  divisible: boolean;
}

export function DiffLines(props: DiffLinesProps): JSX.Element {
  const review = useReview();
  const { notes, pull, scope, subject } = review;
  const { path, version } = props;
  const mayDiscard =
    subject.environment.isOwner && isCurrent(scope()) && props.divisible && props.hunks.length > 1;
  const remarks = createMemo(() => pull.value()?.comments.filter(({ place }) => place?.path === path) ?? []);
  const hunks = props.hunks.map(linesOf);
  const blocks = createMemo(() => blocksOf(hunks, diffLook().split));
  const [room, setRoom] = createSignal(ROWS_AT_ONCE);
  const shown = createMemo(() => {
    let rows = 0;
    return blocks().filter((block) => {
      rows += block.rows.length;
      return rows <= room();
    });
  });
  const comments = createMemo(() => notes.comments().filter(({ path }) => path === props.path));
  const adrift = (): Comment[] =>
    comments().filter((comment) => !hunks.some((lines) => lines.some((line) => isAbout(comment, line))));
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: its keys only move between its buttons
    <div class="text-code-foreground text-xs leading-5" onKeyDown={moveBetweenRows}>
      <CommentCards comments={adrift()} adrift />
      <RemarkCards
        comments={remarks().filter(
          ({ place }) => place && !hunks.flat().some((line) => isAbout(place, line)),
        )}
        adrift
      />
      <For each={shown()}>
        {(block) => (
          <BlockView
            path={path}
            block={block}
            comments={comments()}
            remarks={remarks()}
            firstLine={hunks[0]?.[0]}
            onDiscard={mayDiscard ? (hunk) => discard(review, { path, version, hunks: [hunk] }) : undefined}
          />
        )}
      </For>
      <Show when={shown().length < blocks().length}>
        <Button size="sm" class="m-2" onClick={() => setRoom(room() + ROWS_AT_ONCE)}>
          Show more lines
        </Button>
      </Show>
      <Show when={props.omittedLines > 0}>
        <p class="px-3 pb-2 text-warning-foreground">
          The last {count(props.omittedLines, "line")} of this diff cannot be shown here.
        </p>
      </Show>
    </div>
  );
}

function colour({ rows }: Block, path: string): Map<Line, Pieces | undefined> {
  const lines = [...new Set(rows.flat())].filter((line) => line !== null);
  const coloured = new Map<Line, Pieces | undefined>();
  for (const otherSide of ["+", "-"]) {
    const side = lines.filter(({ sign }) => sign !== otherSide);
    const pieces = colourLines(
      side.map(({ text }) => text),
      path,
    );
    for (const [index, line] of side.entries()) coloured.set(line, pieces[index]);
  }
  return coloured;
}

interface BlockProps {
  path: string;
  block: Block;
  comments: Comment[];
  /** From the pull request's reviewers. */
  remarks: ReviewComment[];
  onDiscard?(hunk: number): void;
  /** Tab stops at this line of the file only. The arrow keys reach the others. */
  firstLine: Line | undefined;
}

function BlockView(props: BlockProps): JSX.Element {
  const review = useReview();
  const { path, block, firstLine, onDiscard } = props;
  const { opens } = block;
  const coloured = colour(block, path);
  const mayComment = review.subject.environment.isOwner;

  const begin = (line: Line): void =>
    editComment(review, {
      id: newId(),
      path,
      removed: line.sign === "-",
      line: numberOf(line),
      quote: line.text,
      text: "",
    });

  const cell = (line: Line | null, oldSide: boolean): JSX.Element => {
    if (!line) return <div class="bg-muted" />;
    // The split view shows an unchanged line twice.
    const isCopy = oldSide && line.sign === " ";
    return (
      <div class={`group/line flex min-w-0 ${TINTS[line.sign] ?? ""}`}>
        <button
          type="button"
          disabled={!mayComment}
          data-row={isCopy ? undefined : ""}
          tabIndex={line === firstLine && !isCopy ? 0 : -1}
          aria-label={`Comment on ${line.sign === "-" ? "removed " : ""}line ${numberOf(line)}`}
          title={mayComment ? "Comment on this line" : undefined}
          class="h-5 min-w-9 flex-none scroll-mt-10 select-none rounded-sm px-1 text-right text-muted-foreground enabled:group-hover/line:bg-primary enabled:group-hover/line:text-primary-foreground"
          onClick={() => begin(line)}
        >
          {oldSide ? line.oldNumber : numberOf(line)}
        </button>
        <span class="w-4 flex-none select-none text-center text-muted-foreground">{line.sign}</span>
        <ColouredLine pieces={coloured.get(line)} />
        {line.unterminated && (
          <span class="select-none pr-2 font-sans text-muted-foreground">no newline</span>
        )}
      </div>
    );
  };

  return (
    <>
      <Show when={block.skipped > 0 || (onDiscard && opens !== null)}>
        <div class="flex items-center justify-between bg-info/6 pr-1 pl-3 text-muted-foreground">
          <p>{block.skipped > 0 && count(block.skipped, "unchanged line")}</p>
          {onDiscard && opens !== null && (
            <Button
              size="sm"
              variant="ghost-muted"
              consequential
              aria-label={`Discard hunk ${opens + 1}`}
              onClick={() => onDiscard(opens)}
            >
              Discard hunk
            </Button>
          )}
        </div>
      </Show>
      {block.rows.map((row) => (
        <>
          <div class={row.length === 2 ? "grid grid-cols-2 divide-x font-mono" : "font-mono"}>
            {row.map((line, side) => cell(line, row.length === 2 && side === 0))}
          </div>
          <CommentCards
            comments={props.comments.filter((comment) => row.some((line) => line && isAbout(comment, line)))}
          />
          <RemarkCards
            comments={props.remarks.filter(({ place }) =>
              row.some((line) => line && place && isAbout(place, line)),
            )}
          />
        </>
      ))}
    </>
  );
}

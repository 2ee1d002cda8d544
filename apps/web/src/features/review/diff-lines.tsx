import { newId } from "@trestle/protocol/ids";
import type { TextChange } from "@trestle/protocol/review";
import { createMemo, createSignal, For, type JSX, on, Show } from "solid-js";
import { createQuery } from "../../client/query.tsx";
import { moveBetweenRows } from "../../ui/arrow-keys.ts";
import { Button } from "../../ui/button.tsx";
import { count } from "../../ui/format.ts";
import { showFile } from "../files/open-file.tsx";
import { blocksOf, type Line, linesOf } from "../timeline/diff-rows.ts";
import { discard } from "./actions.ts";
import { CommentCards, editComment, type PlacedComment } from "./comment-card.tsx";
import { locate, type Side, subjectOf } from "./comments.ts";
import { type Gap, GapBar, gapsOf, type Revealed, withContext } from "./context-gaps.tsx";
import { DiffBlock, endsAt, isQuotedBy } from "./diff-block.tsx";
import { DiffSelection } from "./diff-selection.tsx";
import { RemarkCards } from "./remark-card.tsx";
import { branchAt, commentsIn, diffLook, leadOf, useReview } from "./review-context.ts";
import { endsNow, isCurrent, scopeOf } from "./scope.ts";
import { counterparts } from "./word-marks.ts";

const ROWS_AT_ONCE = 1000;
const NOTHING: Revealed = { down: 0, up: 0 };

interface Props extends TextChange {
  path: string;
  version: string;
  /** False for a file that was deleted. */
  editable: boolean;
  /** By version and gap. */
  revealed: Record<string, Revealed>;
  onReveal(revealed: Record<string, Revealed>): void;
}

export function DiffLines(props: Props): JSX.Element {
  const review = useReview();
  const { notes, pulls, scope, subject } = review;
  const { api, isOwner } = subject.environment;
  const { path, version, lineCount } = props;
  const threadId = subject.thread.id;
  const mayDiscard = isOwner && isCurrent(scope()) && props.divisible && props.hunks.length > 1;
  const mayEdit = isOwner && props.editable;
  let element!: HTMLDivElement;

  const changed = props.hunks.map(linesOf);
  const pairs = new Map(changed.flatMap((lines) => [...counterparts(lines)]));
  const hunkStarts = changed.map((lines) => lines.find(({ sign }) => sign !== " "));
  const gaps = gapsOf(changed, lineCount ?? 0);
  const keyOf = ({ start, size }: Gap): string => `${version} ${start} ${size}`;
  const comments = createMemo(() => commentsIn(review).filter((comment) => comment.path === path));
  const needsText = createMemo(() =>
    gaps.some((gap) => gap.size > 0 && (keyOf(gap) in props.revealed || comments().length > 0)),
  );
  const text = createQuery(async () =>
    needsText() ? api.review.lines.query({ threadId, ...scopeOf(scope()), path, version }) : null,
  );
  const revealedOf = (gap: Gap): Revealed => (text.value() && props.revealed[keyOf(gap)]) || NOTHING;
  const extent = createMemo(() => JSON.stringify(gaps.map(revealedOf)));
  const hunks = createMemo(on(extent, () => withContext(changed, gaps, text.value() ?? [], revealedOf)));

  const blocks = createMemo(() => blocksOf(hunks(), diffLook().split));
  const [room, setRoom] = createSignal(ROWS_AT_ONCE);
  const shown = createMemo(() => {
    let rows = 0;
    return blocks().filter((block) => {
      rows += block.rows.length;
      return rows <= room();
    });
  });

  const sides = createMemo(() => {
    const [old, whole]: [Side, Side] = [
      new Map(),
      new Map(text.value()?.map((line, index) => [index + 1, line])),
    ];
    for (const line of changed.flat()) {
      if (line.sign !== "+") old.set(line.oldNumber, line.text);
      if (line.sign !== "-") whole.set(line.newNumber, line.text);
    }
    return { old, new: whole };
  });
  const placed = createMemo(() =>
    comments()
      .map(
        (comment): PlacedComment => ({
          comment,
          ...locate(comment, sides()[comment.removed ? "old" : "new"]),
        }),
      )
      // In an earlier turn or commit, a line that reads otherwise has not changed since.
      .filter((each) => !each.changed || !each.comment.sent || endsNow(scope())),
  );
  const adrift = (): PlacedComment[] =>
    placed().filter((each) => !hunks().some((lines) => lines.some((line) => endsAt(each, line))));
  const remarks = createMemo(() => {
    const branch = branchAt(review, path);
    const all = (branch && pulls().get(branch.repository)?.value()?.comments) ?? [];
    return all.filter(({ place }) => branch && leadOf(branch) + place?.path === path);
  });

  let anchor: Line | undefined;
  const commentOn = (lines: Line[]): void => {
    [anchor] = lines;
    editComment(review, { id: newId(), path, text: "", ...subjectOf(lines, sides()) });
  };
  const onComment = (line: Line, extend: boolean): void => {
    const open = comments().find(({ id }) => id === notes.state.editing);
    if (!extend || !open || !anchor) return void commentOn([line]);
    // From a removed line to a kept one, the range begins where the removed one stood.
    const from =
      anchor.sign === "-" && line.sign !== "-"
        ? { ...anchor, sign: line.sign, newNumber: Math.min(anchor.newNumber + 1, line.newNumber) }
        : anchor;
    editComment(review, { ...open, ...subjectOf([from, line], sides()) });
  };
  const edit = (line: Line | undefined): void => {
    if (mayEdit && line) showFile(threadId, path, line.newNumber + Number(line.sign === "-"));
  };

  const gapBar = (index: number, skipped: number): JSX.Element => {
    const gap = gaps[index];
    const ways =
      lineCount === null
        ? []
        : (["down", "up"] as const).filter((way) => index !== (way === "up" ? changed.length : 0));
    const reveal = (way: keyof Revealed, lines: number): void => {
      if (!gap) return;
      const { down, up } = props.revealed[keyOf(gap)] ?? NOTHING;
      const now = { down, up };
      now[way] += Math.min(lines, gap.size - down - up);
      setRoom(room() + Math.min(lines, ROWS_AT_ONCE));
      props.onReveal({ ...props.revealed, [keyOf(gap)]: now });
      if (text.problem()) text.reload();
    };
    const isHunk = index < changed.length;
    return (
      <Show when={skipped > 0 || (isHunk && mayDiscard)}>
        <GapBar hidden={skipped} ways={ways} onReveal={reveal}>
          <Show when={isHunk && mayEdit}>
            <Button
              size="sm"
              variant="ghost-muted"
              aria-label={`Edit hunk ${index + 1}`}
              onClick={() => edit(hunkStarts[index])}
            >
              Edit
            </Button>
          </Show>
          <Show when={isHunk && mayDiscard}>
            <Button
              size="sm"
              variant="ghost-muted"
              consequential
              aria-label={`Discard hunk ${index + 1}`}
              onClick={() => discard(review, { path, version, hunks: [index] })}
            >
              Discard hunk
            </Button>
          </Show>
        </GapBar>
      </Show>
    );
  };
  const afterLast = (): number => {
    const gap = gaps.at(-1);
    return gap ? gap.size - revealedOf(gap).down : 0;
  };

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: its keys only move between its buttons
    <div ref={element} class="text-code-foreground text-xs leading-5" onKeyDown={moveBetweenRows}>
      <CommentCards comments={adrift()} adrift />
      <RemarkCards
        path={path}
        comments={remarks().filter(
          ({ place }) =>
            place &&
            !hunks()
              .flat()
              .some((line) => isQuotedBy(place, line)),
        )}
        adrift
      />
      <For each={shown()}>
        {(block) => (
          <>
            {block.opens !== null && gapBar(block.opens, block.skipped)}
            <DiffBlock
              {...{ path, block, pairs, hunkStarts, onComment }}
              comments={placed()}
              remarks={remarks()}
              onEdit={edit}
            />
          </>
        )}
      </For>
      <Show when={shown().length < blocks().length} fallback={gapBar(changed.length, afterLast())}>
        <Button size="sm" class="m-2" onClick={() => setRoom(room() + ROWS_AT_ONCE)}>
          Show more lines
        </Button>
      </Show>
      <Show when={props.omittedLines > 0 || text.problem()}>
        <p class="px-3 pb-2 text-warning-foreground">
          {text.problem() ??
            `The last ${count(props.omittedLines, "line")} of this diff cannot be shown here.`}
        </p>
      </Show>
      <DiffSelection path={path} diff={() => element} onComment={commentOn} />
    </div>
  );
}

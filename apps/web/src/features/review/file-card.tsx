import type { ChangedFile, FileChange } from "@trestle/protocol/review";
import ChevronRight from "lucide-solid/icons/chevron-right";
import Unfold from "lucide-solid/icons/chevrons-up-down";
import FileText from "lucide-solid/icons/file-text";
import Pencil from "lucide-solid/icons/pencil";
import Undo from "lucide-solid/icons/undo-2";
import { createMemo, type JSX, type ParentProps, Show } from "solid-js";
import { createQuery } from "../../client/query.tsx";
import { Button, IconButton } from "../../ui/button.tsx";
import { DiffStat } from "../../ui/diff-stat.tsx";
import { count, fileSize } from "../../ui/format.ts";
import { Menu, type MenuAction } from "../../ui/menu.tsx";
import { ImageView } from "../files/image-view.tsx";
import { showFile } from "../files/open-file.tsx";
import { discard } from "./actions.ts";
import type { Revealed } from "./context-gaps.tsx";
import { DiffLines } from "./diff-lines.tsx";
import { diffLook, type Review, useReview } from "./review-context.ts";
import { isCurrent, scopeOf } from "./scope.ts";

/** What the reviewer has asked to see of one file. */
export interface Unfolding {
  open?: boolean;
  large?: boolean;
  whole?: boolean;
  revealed?: Record<string, Revealed>;
}

interface FileCardProps {
  file: ChangedFile;
  unfolding: Unfolding;
  onUnfold(change: Unfolding): void;
}

const LARGE_LINES = 1000;
const LINE_PX = 20;

const MARKS: Record<ChangedFile["status"], string> = {
  added: "text-success-foreground",
  modified: "text-warning-foreground",
  deleted: "text-destructive-foreground",
  renamed: "text-info-foreground",
};

const viewedKey = ({ scope }: Review, { path }: ChangedFile): string => `${scope()} ${path}`;

export const isViewed = (review: Review, file: ChangedFile): boolean =>
  review.notes.viewed.get()[viewedKey(review, file)] === file.version;

export function StatusMark(props: { status: ChangedFile["status"] }): JSX.Element {
  return (
    <span
      role="img"
      aria-label={props.status}
      title={props.status}
      class={`flex-none font-medium font-mono text-xs uppercase ${MARKS[props.status]}`}
    >
      {props.status[0]}
    </span>
  );
}

export function FileCard(props: FileCardProps): JSX.Element {
  const review = useReview();
  const { subject, notes, scope } = review;
  const { path } = props.file;
  const viewed = (): boolean => isViewed(review, props.file);
  const open = (): boolean => props.unfolding.open ?? !viewed();
  const changedLines = (): number => props.file.additions + props.file.deletions;

  let firstLine: number | undefined;
  const openInFiles = (): void => showFile(subject.thread.id, path, firstLine);

  const mark = (checked: boolean): void => {
    const version = checked ? props.file.version : undefined;
    notes.viewed.set({ ...notes.viewed.get(), [viewedKey(review, props.file)]: version });
    props.onUnfold({ open: undefined });
  };

  const actions = (): MenuAction[] => {
    const { whole } = props.unfolding;
    const { status, binary, version } = props.file;
    const all: (MenuAction | false)[] = [
      status !== "deleted" && {
        label: "Open in Files",
        icon: FileText,
        run: openInFiles,
      },
      !binary && {
        label: whole ? "Show only the changes" : "Show the whole file",
        icon: Unfold,
        run: () => props.onUnfold({ whole: !whole, open: true }),
      },
      subject.environment.isOwner &&
        isCurrent(scope()) && {
          label: "Discard changes",
          icon: Undo,
          destructive: true,
          run: () => discard(review, { path, version }),
        },
    ];
    return all.filter((action) => action !== false);
  };

  return (
    <section aria-label={path} class="border-b">
      <header class="sticky top-0 z-1 flex h-8 items-center gap-2 bg-muted pr-1 pointer-coarse:h-10">
        <button
          type="button"
          class="flex h-full min-w-0 flex-1 items-center gap-1.5 pl-2"
          title={path}
          data-file={path}
          aria-expanded={open()}
          onClick={() => props.onUnfold({ open: !open() })}
        >
          <ChevronRight class={`text-muted-foreground ${open() ? "rotate-90" : ""}`} />
          <StatusMark status={props.file.status} />
          <span class="truncate font-mono text-xs" dir="rtl">
            <bdi dir="ltr">{path}</bdi>
          </span>
        </button>
        <DiffStat diffs={changedLines() > 0 ? [props.file] : []} />
        <label class="flex h-full items-center gap-1.5 text-muted-foreground text-xs" title="Viewed">
          <input
            type="checkbox"
            class="accent-primary"
            checked={viewed()}
            onChange={(event) => mark(event.currentTarget.checked)}
          />
          <span class="@max-md:sr-only">Viewed</span>
        </label>
        <Show when={subject.environment.isOwner && props.file.status !== "deleted" && !props.file.binary}>
          <IconButton
            icon={Pencil}
            label={`Edit ${path}`}
            size="icon-sm"
            class="-mr-2"
            onClick={openInFiles}
          />
        </Show>
        <Show when={actions().length > 0}>
          <Menu label={`Actions for ${path}`} size="icon-sm" actions={actions()} />
        </Show>
      </header>
      <Show when={open()}>
        <Show when={props.file.oldPath}>
          <Note>Renamed from {props.file.oldPath}</Note>
        </Show>
        <Show
          when={changedLines() <= LARGE_LINES || props.unfolding.large}
          fallback={
            <Note>
              {count(changedLines(), "changed line")}
              <Button size="sm" onClick={() => props.onUnfold({ large: true })}>
                Load the diff
              </Button>
            </Note>
          }
        >
          <FileBody
            {...props}
            onFirstLine={(line) => {
              firstLine = line;
            }}
          />
        </Show>
      </Show>
    </section>
  );
}

function FileBody(props: FileCardProps & { onFirstLine(line: number | undefined): void }): JSX.Element {
  const { subject, scope } = useReview();
  const { path, additions, deletions } = props.file;
  const version = createMemo(() => props.file.version);
  const whole = createMemo(() => props.unfolding.whole ?? false);
  const ignoreWhitespace = createMemo(() => diffLook().ignoreWhitespace);
  const change = createQuery(() => {
    return subject.environment.api.review.file.query({
      version: version(),
      threadId: subject.thread.id,
      ...scopeOf(scope()),
      path,
      whole: whole(),
      ignoreWhitespace: ignoreWhitespace(),
    });
  });
  // About its final height, so that the list hardly moves when it arrives.
  const height = `${LINE_PX * Math.min(additions + deletions, LARGE_LINES)}px`;
  const pending = (
    <div style={{ "min-height": height }}>
      <Note>
        {change.problem() ?? "Loading…"}
        <Show when={change.problem()}>
          <Button size="sm" onClick={change.reload}>
            Try again
          </Button>
        </Show>
      </Note>
    </div>
  );
  return (
    <Show when={change.value()} keyed fallback={pending}>
      {(loaded) => {
        const first = loaded.kind === "text" ? loaded.hunks[0] : undefined;
        props.onFirstLine(first && first.newStart + first.lines.findIndex((line) => !line.startsWith(" ")));
        return [loaded.note && <Note>{loaded.note}</Note>, draw(loaded, props)];
      }}
    </Show>
  );
}

function draw(change: FileChange & Pick<ChangedFile, "version">, card: FileCardProps): JSX.Element {
  const { path, status } = card.file;
  switch (change.kind) {
    case "text":
      if (change.hunks.length > 0)
        return (
          <DiffLines
            {...change}
            path={path}
            editable={status !== "deleted"}
            revealed={card.unfolding.revealed ?? {}}
            onReveal={(revealed) => card.onUnfold({ revealed })}
          />
        );
      return !change.note && status !== "renamed" && <Note>An empty file</Note>;
    case "image":
      return (
        <div class="flex justify-center gap-3 p-3">
          {change.before && <ImageView url={change.before} label="Before" />}
          {change.after && <ImageView url={change.after} label="After" />}
        </div>
      );
    default: {
      const sizes = [change.beforeBytes, change.afterBytes].flatMap((bytes) =>
        bytes === null ? [] : fileSize(bytes),
      );
      return (
        <Note>
          {change.kind === "binary" ? "A binary file" : "Too large to show"}: {sizes.join(" → ")}
        </Note>
      );
    }
  }
}

function Note(props: ParentProps): JSX.Element {
  return (
    <p class="wrap-anywhere flex items-center justify-between gap-3 px-3 py-2 text-muted-foreground text-xs">
      {props.children}
    </p>
  );
}

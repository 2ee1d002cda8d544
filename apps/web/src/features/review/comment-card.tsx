import Check from "lucide-solid/icons/check";
import Pencil from "lucide-solid/icons/pencil";
import Trash from "lucide-solid/icons/trash";
import { For, type JSX, onMount, Show } from "solid-js";
import { Button, IconButton } from "../../ui/button.tsx";
import { TextArea } from "../../ui/text-area.tsx";
import { type Comment, isWritten, lengthOf, type Whereabouts } from "./comments.ts";
import { FindingButtons } from "./opinion-bar.tsx";
import { type Review, useReview } from "./review-context.ts";

// A diff is drawn again whenever its file changes. The editor takes the focus back only if it had it.
let wantsFocus = false;
/** What had the focus when the editor opened, and gets it back. */
let opener: HTMLElement | null = null;

function closeEditor({ notes }: Review): void {
  const open = notes.comments().find(({ id }) => id === notes.state.editing);
  notes.set({ editing: null });
  if (open && !isWritten(open)) notes.removeComment(open.id);
}

export function editComment(review: Review, comment: Comment): void {
  opener = document.querySelector(":focus");
  closeEditor(review);
  wantsFocus = true;
  review.notes.putComment(comment);
  review.notes.set({ editing: comment.id });
}

/** A comment, with where its lines are in the diff on show. */
export interface PlacedComment extends Whereabouts {
  comment: Comment;
}

/** An `adrift` comment is about a line that this diff does not have. */
export function CommentCards(props: { comments: PlacedComment[]; adrift?: boolean }): JSX.Element {
  // By id, since every keystroke makes a comment anew, and its editor must stay.
  return (
    <For each={props.comments.map(({ comment }) => comment.id)}>
      {(id) => (
        <Show when={props.comments.find(({ comment }) => comment.id === id)}>
          {(placed) => <CommentCard {...placed()} adrift={props.adrift} />}
        </Show>
      )}
    </For>
  );
}

function CommentCard(props: PlacedComment & { adrift?: boolean }): JSX.Element {
  const review = useReview();
  const { notes } = review;
  const lines = (): string => {
    const length = lengthOf(props.comment);
    return length > 1 ? `lines ${props.line - length + 1} to ${props.line}` : `line ${props.line}`;
  };
  const heading = (): string => {
    const { sent, proposedBy } = props.comment;
    const state = proposedBy ? `${proposedBy}, on` : sent ? "Sent, on" : "On";
    if (props.changed)
      return `${state} ${lengthOf(props.comment) > 1 ? "lines that have" : "a line that has"} changed since:`;
    if (props.adrift) return `${state} ${lines()}:`;
    return sent || proposedBy || lengthOf(props.comment) > 1 ? `${state} ${lines()}` : "";
  };
  return (
    <aside
      aria-label={props.comment.proposedBy ? "Finding" : "Your comment"}
      class="border-y bg-card p-2 text-foreground text-sm"
    >
      <Show when={heading()}>
        <p class={`px-1 pb-1 text-xs ${props.changed ? "text-warning-foreground" : "text-muted-foreground"}`}>
          {heading()}
        </p>
      </Show>
      <Show when={props.changed || props.adrift}>
        <p class="wrap-anywhere mb-1 line-clamp-3 whitespace-pre-wrap px-1 font-mono text-muted-foreground text-xs">
          {props.comment.quote}
        </p>
      </Show>
      <Show when={notes.state.editing !== props.comment.id} fallback={<Editor comment={props.comment} />}>
        <div class="flex gap-0.5">
          <p
            class="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap border-l-2 py-0.5 pl-2"
            classList={{
              "border-primary": !props.comment.sent && !props.comment.proposedBy,
              "border-warning": !!props.comment.proposedBy,
            }}
          >
            {props.comment.text}
          </p>
          <Show
            when={!props.comment.proposedBy}
            fallback={<FindingButtons findings={[{ ...props.comment, line: props.line }]} />}
          >
            <IconButton
              icon={Pencil}
              label={props.comment.sent ? "Edit and send again" : "Edit comment"}
              size="icon-sm"
              onClick={() => editComment(review, { ...props.comment, line: props.line })}
            />
            <IconButton
              icon={props.comment.sent ? Check : Trash}
              label={props.comment.sent ? "Resolve comment" : "Delete comment"}
              consequential
              size="icon-sm"
              onClick={() => notes.removeComment(props.comment.id)}
            />
          </Show>
        </div>
      </Show>
    </aside>
  );
}

function Editor(props: { comment: Comment }): JSX.Element {
  const review = useReview();
  let form!: HTMLFormElement;
  onMount(() => wantsFocus && form.querySelector("textarea")?.focus());
  const noteFocus = (): void =>
    void setTimeout(() => {
      if (form.isConnected) wantsFocus = form.contains(document.activeElement);
    });
  const finish = (): void => {
    opener?.focus();
    closeEditor(review);
  };
  return (
    <form
      ref={form}
      class="flex flex-col items-end gap-2"
      onFocusIn={noteFocus}
      onFocusOut={noteFocus}
      onKeyDown={(event) => event.key === "Escape" && finish()}
      onSubmit={(event) => {
        event.preventDefault();
        review.notes.putComment({ ...props.comment, sent: undefined });
        finish();
      }}
    >
      <TextArea
        label="Comment"
        placeholder="What should change?"
        rows={3}
        value={props.comment.text}
        onChange={(text) => review.notes.putComment({ ...props.comment, text, sent: undefined })}
      />
      <Button type="submit" size="sm" variant={isWritten(props.comment) ? "default" : "outline"}>
        {isWritten(props.comment) ? "Save comment" : "Cancel"}
      </Button>
    </form>
  );
}

import Pencil from "lucide-solid/icons/pencil";
import Trash from "lucide-solid/icons/trash";
import { For, type JSX, onMount, Show } from "solid-js";
import { Button, IconButton } from "../../ui/button.tsx";
import { TextArea } from "../../ui/text-area.tsx";
import { type Comment, isWritten } from "./comments.ts";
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

/** An `adrift` comment is about a line that this diff does not have. */
export function CommentCards(props: { comments: Comment[]; adrift?: boolean }): JSX.Element {
  // By id, since every keystroke makes a comment anew, and its editor must stay.
  return (
    <For each={props.comments.map(({ id }) => id)}>
      {(id) => (
        <Show when={props.comments.find((comment) => comment.id === id)}>
          {(comment) => <CommentCard comment={comment()} adrift={props.adrift} />}
        </Show>
      )}
    </For>
  );
}

function CommentCard(props: { comment: Comment; adrift?: boolean }): JSX.Element {
  const review = useReview();
  const { notes } = review;
  return (
    <div class="border-y bg-card p-2 text-foreground text-sm">
      <Show when={props.adrift}>
        <p class="truncate px-1 pb-1 text-muted-foreground text-xs">
          On line {props.comment.line}, which read: <code class="font-mono">{props.comment.quote}</code>
        </p>
      </Show>
      <Show when={notes.state.editing !== props.comment.id} fallback={<Editor comment={props.comment} />}>
        <div class="flex gap-0.5">
          <p class="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap border-primary border-l-2 py-0.5 pl-2">
            {props.comment.text}
          </p>
          <IconButton
            icon={Pencil}
            label="Edit comment"
            size="icon-sm"
            onClick={() => editComment(review, props.comment)}
          />
          <IconButton
            icon={Trash}
            label="Delete comment"
            consequential
            size="icon-sm"
            onClick={() => notes.removeComment(props.comment.id)}
          />
        </div>
      </Show>
    </div>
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
        finish();
      }}
    >
      <TextArea
        label="Comment"
        placeholder="What should change?"
        rows={3}
        value={props.comment.text}
        onChange={(text) => review.notes.putComment({ ...props.comment, text })}
      />
      <Button type="submit" size="sm" variant={isWritten(props.comment) ? "default" : "outline"}>
        {isWritten(props.comment) ? "Save comment" : "Cancel"}
      </Button>
    </form>
  );
}

import X from "lucide-solid/icons/x";
import { For, type JSX } from "solid-js";
import { IconButton } from "../../ui/button.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { TextArea } from "../../ui/text-area.tsx";
import { closeSheet } from "../../workbench/layout.ts";
import { tellAgent } from "./actions.ts";
import { type Comment, isUnsent, placeOf, reviewMessage } from "./comments.ts";
import { notesOf, type Subject } from "./notes.ts";

export default function SendDialog(props: { subject: Subject }): JSX.Element {
  const notes = notesOf(props.subject);
  const { environment, thread } = props.subject;
  const summary = environment.drafts.about("thread", thread.id, "review").field("summary", "");
  const comments = (): Comment[] => notes.comments().filter(isUnsent);
  const send = async (): Promise<void> => {
    const { status } = thread;
    if (status !== "active") throw new Error(`This thread is ${status}. Restore it first.`);
    tellAgent(props.subject, reviewMessage(summary.get(), comments()));
    for (const comment of comments()) notes.putComment({ ...comment, sent: true });
    closeSheet();
  };
  return (
    <FormDialog
      title="Send comments to the agent"
      submitLabel="Send"
      class="max-w-lg"
      disabled={comments().length === 0}
      drafts={summary}
      onSubmit={send}
    >
      <TextArea
        autofocus
        rows={2}
        label="Summary"
        placeholder="Anything to say first (optional)"
        value={summary.get()}
        onChange={summary.set}
      />
      <ul class="divide-y rounded-lg border">
        <For
          each={comments()}
          fallback={
            <li class="px-3 py-2 text-muted-foreground">
              No comments yet. Choose a line's number in Changes to write one.
            </li>
          }
        >
          {(comment) => (
            <li class="flex gap-2 py-2 pr-1.5 pl-3">
              <div class="wrap-anywhere min-w-0 flex-1">
                <p class="font-mono text-muted-foreground text-xs">{placeOf(comment)}</p>
                <p class="whitespace-pre-wrap">{comment.text}</p>
              </div>
              <IconButton
                icon={X}
                label="Delete comment"
                consequential
                size="icon-sm"
                onClick={() => notes.removeComment(comment.id)}
              />
            </li>
          )}
        </For>
      </ul>
    </FormDialog>
  );
}

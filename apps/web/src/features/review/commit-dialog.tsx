import type { JSX } from "solid-js";
import { FormDialog } from "../../ui/dialog.tsx";
import { TextArea } from "../../ui/text-area.tsx";
import { land } from "./actions.ts";
import type { Subject } from "./notes.ts";

export default function CommitDialog(props: { subject: Subject; suggestion?: string }): JSX.Element {
  const { environment, thread } = props.subject;
  const message = environment.drafts.about("thread", thread.id, "commit").field("message", "");
  const suggestion = props.suggestion ?? thread.title;
  // The dialog closes to show what a hook said, and the message is needed again after that.
  let isRejected = false;
  const discard = (): void => void (isRejected || message.discard());
  const commit = async (): Promise<void> => {
    const request = { threadId: thread.id, message: message.get().trim() || suggestion };
    isRejected = !(await land(props.subject, "Committing…", () =>
      environment.api.review.commit.mutate(request),
    ));
  };
  return (
    <FormDialog
      title="Commit all changes"
      submitLabel="Commit"
      class="max-w-lg"
      drafts={{ discard }}
      onSubmit={commit}
    >
      <TextArea
        autofocus
        label="Commit message"
        placeholder={suggestion}
        value={message.get()}
        onChange={message.set}
      />
      <p class="text-muted-foreground text-xs">
        New files are included, and the repository's hooks run. Left empty, the message is the one shown.
      </p>
    </FormDialog>
  );
}

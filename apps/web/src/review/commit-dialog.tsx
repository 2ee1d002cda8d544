import type { JSX } from "solid-js";
import { FormDialog } from "../ui/dialog.tsx";
import { TextArea } from "../ui/text-area.tsx";
import { land } from "./actions.ts";
import { notesOf, type Subject } from "./notes.ts";

export default function CommitDialog(props: { subject: Subject; suggestion?: string }): JSX.Element {
  const { environment, thread } = props.subject;
  const notes = notesOf(props.subject);
  const suggestion = props.suggestion ?? thread.title;
  const commit = async (): Promise<void> => {
    const request = { threadId: thread.id, message: notes.state.commitMessage.trim() || suggestion };
    if (await land(props.subject, "Committing…", () => environment.api.review.commit.mutate(request)))
      notes.save({ commitMessage: "" });
  };
  return (
    <FormDialog title="Commit all changes" submitLabel="Commit" class="max-w-lg" onSubmit={commit}>
      <TextArea
        autofocus
        label="Commit message"
        placeholder={suggestion}
        value={notes.state.commitMessage}
        onChange={(commitMessage) => notes.save({ commitMessage })}
      />
      <p class="text-muted-foreground text-xs">
        New files are included, and the repository's hooks run. Left empty, the message is the one shown.
      </p>
    </FormDialog>
  );
}

import { LIMITS } from "@trestle/protocol/limits";
import { createSignal, type JSX } from "solid-js";
import { land } from "../review/actions.ts";
import type { Subject } from "../review/notes.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { TextArea } from "../ui/text-area.tsx";
import { TextField } from "../ui/text-field.tsx";

export default function CreatePullDialog(props: { subject: Subject }): JSX.Element {
  const { environment, thread } = props.subject;
  const [title, setTitle] = createSignal(thread.title);
  const [body, setBody] = createSignal("");
  const [draft, setDraft] = createSignal(false);
  const create = async (): Promise<void> => {
    const request = { threadId: thread.id, title: title(), body: body(), draft: draft() };
    const opened = await land(props.subject, "Opening a pull request…", () =>
      environment.api.pulls.create.mutate(request),
    );
    // The dialog stays, so that a long description is not lost.
    if (!opened && body()) throw new Error("The branch could not be pushed. Changes shows why.");
  };
  return (
    <FormDialog
      title="Open a pull request"
      submitLabel="Push and open"
      class="max-w-lg"
      disabled={title().trim() === ""}
      onSubmit={create}
    >
      <TextField
        autofocus
        label="Title"
        maxLength={LIMITS.titleCharacters}
        value={title()}
        onChange={setTitle}
      />
      <TextArea label="Description" placeholder="Description" rows={6} onChange={setBody} />
      <label class="flex items-center gap-2">
        <input
          type="checkbox"
          class="accent-primary"
          onChange={(event) => setDraft(event.currentTarget.checked)}
        />
        Open as a draft
      </label>
      <p class="text-muted-foreground text-xs">
        Only committed work is pushed. It is opened with your GitHub CLI, gh.
      </p>
    </FormDialog>
  );
}

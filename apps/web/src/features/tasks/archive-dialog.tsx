import type { TaskCompletion } from "@trestle/protocol/task";
import { createSignal, type JSX } from "solid-js";
import { FormDialog } from "../../ui/dialog.tsx";
import { CompletionChoice } from "./completion.tsx";

interface Props {
  completion: TaskCompletion;
  onArchive(complete: boolean): Promise<void>;
}

export default function ArchiveDialog(props: Props): JSX.Element {
  const [complete, setComplete] = createSignal(true);
  return (
    <FormDialog
      title="Archive this thread?"
      submitLabel="Archive"
      focusSubmit
      onSubmit={() => props.onArchive(complete())}
    >
      <p class="text-muted-foreground">Its agent stops, and its work is kept.</p>
      <CompletionChoice completion={props.completion} checked={complete()} onChange={setComplete} />
    </FormDialog>
  );
}

import type { Checkpoint } from "@trestle/protocol/review";
import { createSignal, type JSX, Show } from "solid-js";
import { createQuery } from "../../client/query.tsx";
import { Choice } from "../../ui/choice.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { SampleList } from "../../ui/sample-list.tsx";
import { ErrorText } from "../../ui/states.tsx";
import { toast } from "../../ui/toasts.tsx";
import { redo } from "./actions.ts";
import type { Subject } from "./notes.ts";

export default function UndoDialog(props: { subject: Subject; checkpoint: Checkpoint }): JSX.Element {
  const { subject, checkpoint } = props;
  const { review } = subject.environment.api;
  const target = { threadId: subject.thread.id, turn: checkpoint.number };
  const preview = createQuery(() => review.previewUndo.query(target));
  const [everything, setEverything] = createSignal(false);
  const undo = async (): Promise<void> => {
    const unseen = preview.value() === undefined;
    await review.undo.mutate({ ...target, unclaimed: unseen ? "refuse" : everything() ? "undo" : "keep" });
    toast({
      title: `Undid "${checkpoint.label}"`,
      action: { label: "Redo", run: () => redo(subject, target.turn) },
    });
  };
  return (
    <FormDialog title={`Undo "${checkpoint.label}"?`} submitLabel="Undo" focusSubmit onSubmit={undo}>
      <p class="text-muted-foreground">
        Its changes to these files are taken back. Later edits and commits stay, and you can redo it.
      </p>
      <ErrorText message={preview.problem()} />
      <Show when={preview.value()}>
        {(found) => (
          <>
            <SampleList sample={found().files} />
            <Show when={found().unclaimed.total > 0}>
              <p class="text-warning-foreground">
                These changes may be the base's, yours or another thread's, wholly or in part.
              </p>
              <SampleList sample={found().unclaimed} />
              <Choice label="Undo those too" checked={everything()} onChange={setEverything} />
            </Show>
          </>
        )}
      </Show>
    </FormDialog>
  );
}

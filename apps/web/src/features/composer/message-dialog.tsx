import type { JSX } from "solid-js";
import type { DraftField } from "../../client/drafts.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { TextArea } from "../../ui/text-area.tsx";

/** Stands in for the composer where the agent has a view of its own. */
export default function MessageDialog(props: { text: DraftField<string>; onSend(): void }): JSX.Element {
  const { text } = props;
  return (
    <FormDialog
      title="Message the agent"
      submitLabel="Send"
      class="max-w-lg"
      disabled={text.get().trim() === ""}
      drafts={text}
      onSubmit={async () => props.onSend()}
    >
      <TextArea autofocus rows={10} label="Message" value={text.get()} onChange={text.set} />
    </FormDialog>
  );
}

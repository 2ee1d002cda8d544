import type { JSX } from "solid-js";
import type { DraftField } from "../../client/drafts.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { TextField } from "../../ui/text-field.tsx";

interface Props {
  title: string;
  submitLabel: string;
  path: DraftField<string>;
  onSubmit(path: string): Promise<void>;
}

export default function PathDialog(props: Props): JSX.Element {
  const { path } = props;
  const selectName = ({ currentTarget: field }: { currentTarget: HTMLInputElement }): void => {
    const start = field.value.lastIndexOf("/") + 1;
    const dot = field.value.lastIndexOf(".");
    field.setSelectionRange(start, dot > start ? dot : field.value.length);
  };
  return (
    <FormDialog
      title={props.title}
      submitLabel={props.submitLabel}
      disabled={!path.isChanged() || path.get().trim() === ""}
      drafts={path}
      onSubmit={() => props.onSubmit(path.get().trim())}
    >
      <TextField
        label="Path"
        hint="From the thread's folder. Folders that are missing are made."
        autofocus
        spellcheck={false}
        class="font-mono"
        value={path.get()}
        onChange={path.set}
        onFocus={selectName}
      />
    </FormDialog>
  );
}

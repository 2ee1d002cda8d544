import { LIMITS } from "@trestle/protocol/limits";
import type { JSX } from "solid-js";
import { FormDialog } from "./dialog.tsx";
import { type Draft, DraftNote } from "./draft-note.tsx";
import { TextField } from "./text-field.tsx";

interface Props {
  title: string;
  name: Draft & { get(): string; set(name: string): void };
  onRename(name: string): Promise<unknown>;
}

export default function RenameDialog(props: Props): JSX.Element {
  const { name } = props;
  return (
    <FormDialog
      title={props.title}
      submitLabel="Rename"
      disabled={name.get().trim() === ""}
      drafts={name}
      onSubmit={() => props.onRename(name.get())}
    >
      <TextField
        label="Name"
        autofocus
        maxLength={LIMITS.titleCharacters}
        value={name.get()}
        onChange={name.set}
        onFocus={(event) => event.currentTarget.select()}
      />
      <DraftNote label="name" draft={name} />
    </FormDialog>
  );
}

import { LIMITS } from "@trestle/protocol/limits";
import { createSignal, type JSX } from "solid-js";
import { FormDialog } from "./dialog.tsx";
import { TextField } from "./text-field.tsx";

interface Props {
  title: string;
  name: string;
  onRename(name: string): Promise<unknown>;
}

export default function RenameDialog(props: Props): JSX.Element {
  const [name, setName] = createSignal(props.name);
  return (
    <FormDialog
      title={props.title}
      submitLabel="Rename"
      disabled={name().trim() === ""}
      onSubmit={() => props.onRename(name())}
    >
      <TextField
        label="Name"
        autofocus
        maxLength={LIMITS.titleCharacters}
        value={name()}
        onChange={setName}
        onFocus={(event) => event.currentTarget.select()}
      />
    </FormDialog>
  );
}

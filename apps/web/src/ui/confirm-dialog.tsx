import type { JSX } from "solid-js";
import { FormDialog } from "./dialog.tsx";

interface Props {
  title: string;
  text: string;
  submitLabel: string;
  destructive?: boolean;
  onConfirm(): Promise<unknown>;
}

export default function ConfirmDialog(props: Props): JSX.Element {
  return (
    <FormDialog {...props} focusSubmit onSubmit={props.onConfirm}>
      <p class="wrap-anywhere text-muted-foreground">{props.text}</p>
    </FormDialog>
  );
}

import { RECIPE_FILE, type Script } from "@trestle/protocol/workspace";
import { type JSX, Show } from "solid-js";
import { FormDialog } from "../../ui/dialog.tsx";
import { ScriptText } from "../terminal/script-text.tsx";

const NAMED_FILES = 5;

export function TouchedNote(props: { touched: string[] }): JSX.Element {
  const more = (): number => props.touched.length - NAMED_FILES;
  return (
    <Show when={props.touched.length > 0}>
      <p class="wrap-anywhere text-warning-foreground">
        This thread changes the check itself, or what it names:{" "}
        {props.touched.slice(0, NAMED_FILES).join(", ")}
        {more() > 0 && ` and ${more()} more`}.
      </p>
    </Show>
  );
}

export default function ConsentDialog(props: {
  script: Script;
  touched: string[];
  onAllow(consent: string): Promise<unknown>;
}): JSX.Element {
  return (
    <FormDialog
      title="Allow this check?"
      submitLabel="Allow and run"
      onSubmit={() => props.onAllow(props.script.fingerprint)}
    >
      <p class="text-muted-foreground">
        It comes from the project's {RECIPE_FILE}. It runs with your rights on what agents have written, from
        now on also after their turns. You are asked again if it or its script changes.
      </p>
      <ScriptText script={props.script} />
      <TouchedNote touched={props.touched} />
    </FormDialog>
  );
}

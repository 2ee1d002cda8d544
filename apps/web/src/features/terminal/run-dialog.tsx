import { RECIPE_FILE, type Script } from "@trestle/protocol/workspace";
import type { JSX } from "solid-js";
import { FormDialog } from "../../ui/dialog.tsx";
import { ScriptText } from "./script-text.tsx";

interface Props {
  script: Script;
  onAllow(consent: string): Promise<unknown>;
}

export default function RunDialog(props: Props): JSX.Element {
  return (
    <FormDialog
      title="Run this command?"
      submitLabel="Allow and run"
      onSubmit={() => props.onAllow(props.script.fingerprint)}
    >
      <p class="text-muted-foreground">
        It comes from the project's {RECIPE_FILE}, and runs with your rights. You are asked again if it
        changes.
      </p>
      <ScriptText script={props.script} />
    </FormDialog>
  );
}

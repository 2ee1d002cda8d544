import type { ThreadPull } from "@trestle/protocol/pull-request";
import { type JSX, Show } from "solid-js";
import { FormDialog } from "../../ui/dialog.tsx";
import { createMethod, MethodChoice } from "../../workbench/method-choice.tsx";
import { type Subject, targetOf } from "./notes.ts";

interface Props {
  subject: Subject;
  pull: ThreadPull;
  /** The thread has work that the pull request lacks. */
  isBehind: boolean;
  onChange(): void;
}

export default function PullMergeDialog(props: Props): JSX.Element {
  const { environment } = props.subject;
  const { number, base, commit } = props.pull;
  const [method, setMethod] = createMethod(props.subject);
  const merge = (): Promise<void> =>
    environment.api.pulls.merge
      .mutate({ ...targetOf(props.subject), commit, method: method() })
      .finally(props.onChange);
  return (
    <FormDialog
      title={`Merge #${number} into ${base}?`}
      submitLabel="Merge once checks pass"
      focusSubmit
      onSubmit={merge}
    >
      <p class="text-muted-foreground">
        Trestle merges commit {commit.slice(0, 7)} on GitHub once all of its checks have passed. A failed
        check or a new push calls that off.
      </p>
      <Show when={props.isBehind}>
        <p class="text-warning-foreground">
          This thread has work that is not pushed, and would not be merged.
        </p>
      </Show>
      <MethodChoice value={method()} onChange={setMethod} />
    </FormDialog>
  );
}

import { type JSX, Show } from "solid-js";
import { FormDialog } from "../../ui/dialog.tsx";
import { TextArea } from "../../ui/text-area.tsx";
import { land } from "./actions.ts";
import { createMethod, METHODS, MethodChoice } from "./method-choice.tsx";
import type { Subject } from "./notes.ts";

export default function MergeDialog(props: { subject: Subject }): JSX.Element {
  const { environment, thread } = props.subject;
  const base = thread.baseBranch ?? undefined;
  const [method, setMethod] = createMethod(props.subject);
  const message = environment.drafts.about("thread", thread.id, "squash").field("message", "");
  // The dialog closes to show a conflict or what a hook said, and the message is needed again after that.
  let isStopped = false;
  const merge = async (): Promise<void> => {
    const request = {
      threadId: thread.id,
      base,
      method: method(),
      message: (method() === "squash" && message.get().trim()) || undefined,
    };
    isStopped = !(await land(props.subject, "Merging…", () => environment.api.landing.merge.mutate(request)));
  };
  return (
    <FormDialog
      title={`Merge into ${base}?`}
      submitLabel={METHODS[method()].label}
      focusSubmit
      drafts={{ discard: () => void (isStopped || message.discard()) }}
      onSubmit={merge}
    >
      <p class="wrap-anywhere text-muted-foreground">
        This thread's work becomes part of {base} on this machine. Nothing is pushed, and a conflict leaves{" "}
        {base} as it is.
      </p>
      <MethodChoice value={method()} onChange={setMethod} />
      <Show when={method() === "squash"}>
        <TextArea
          label="Commit message"
          placeholder="Left empty, the message is made from its commits."
          rows={3}
          value={message.get()}
          onChange={message.set}
        />
      </Show>
    </FormDialog>
  );
}

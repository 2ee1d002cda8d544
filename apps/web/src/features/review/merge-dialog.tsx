import { type JSX, Show } from "solid-js";
import { FormDialog } from "../../ui/dialog.tsx";
import { TextArea } from "../../ui/text-area.tsx";
import { createMethod, METHODS, MethodChoice } from "../../workbench/method-choice.tsx";
import { land } from "./actions.ts";
import { type Subject, spansSeveral, targetOf } from "./notes.ts";

export default function MergeDialog(props: { subject: Subject }): JSX.Element {
  const { environment, thread } = props.subject;
  const base = spansSeveral(props.subject)
    ? undefined
    : (props.subject.branch?.base ?? thread.baseBranch ?? undefined);
  const named = base ?? "each base";
  const [method, setMethod] = createMethod(props.subject);
  const message = environment.drafts.about("thread", thread.id, "squash").field("message", "");
  // The dialog closes to show a conflict or what a hook said, and the message is needed again after that.
  let isStopped = false;
  const merge = async (): Promise<void> => {
    const request = {
      ...targetOf(props.subject),
      base,
      method: method(),
      message: (method() === "squash" && message.get().trim()) || undefined,
    };
    isStopped = !(await land(props.subject, "Merging…", () => environment.api.landing.merge.mutate(request)));
  };
  return (
    <FormDialog
      title={`Merge into ${named}?`}
      submitLabel={METHODS[method()].label}
      focusSubmit
      drafts={{ discard: () => void (isStopped || message.discard()) }}
      onSubmit={merge}
    >
      <p class="wrap-anywhere text-muted-foreground">
        This thread's work becomes part of {named} on this machine. Nothing is pushed, and a conflict leaves{" "}
        {base ?? "that base"} as it is.
      </p>
      <Show when={thread.check === "failed"}>
        <p class="text-warning-foreground">The project's check fails on this thread's files.</p>
      </Show>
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

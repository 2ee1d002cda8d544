import { newId } from "@trestle/protocol/ids";
import type { Message, Thread } from "@trestle/protocol/thread";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { count } from "../../ui/format.ts";
import { TextArea } from "../../ui/text-area.tsx";
import { createUnclaimedChoice } from "./unclaimed.tsx";

/** With a message, that is edited, and the conversation runs again from it. */
export default function RewindDialog(props: {
  thread: Thread;
  turn: number;
  message?: Pick<Message, "text" | "attachments">;
}): JSX.Element {
  const { api, drafts } = useEnvironment();
  const { thread, turn, message } = props;
  const text = drafts.about("thread", thread.id, "rewind").field(`${turn}`, message?.text ?? "");
  const attachments = [...(message?.attachments ?? [])];
  const unclaimed = createUnclaimedChoice();
  const edited = (): Message | undefined => message && { id: newId(), text: text.get(), attachments };
  return (
    <FormDialog
      title={message ? "Edit and run again" : `Rewind to before turn ${turn}?`}
      submitLabel={message ? "Rewind and run" : "Rewind"}
      class={message ? "max-w-2xl" : undefined}
      focusSubmit={!message}
      disabled={message && text.get().trim() === "" && attachments.length === 0}
      drafts={message && text}
      onSubmit={() =>
        unclaimed.run((choice) =>
          api.history.rewind.mutate({ threadId: thread.id, turn, unclaimed: choice, message: edited() }),
        )
      }
    >
      <Show when={message}>
        <TextArea autofocus rows={6} label="Edited message" value={text.get()} onChange={text.set} />
      </Show>
      <p class="text-muted-foreground">
        The conversation
        {thread.worktree ? ", the files and the commits go" : " and this thread's changes to files go"} back
        to before this turn. What came after is set aside{thread.worktree && ", your own edits too"}, and you
        can take the rewind back.
        {attachments.length > 0 && ` The message keeps its ${count(attachments.length, "attachment")}.`}
      </p>
      {unclaimed.view}
    </FormDialog>
  );
}

import type { Message } from "@trestle/protocol/thread";
import Clock from "lucide-solid/icons/clock";
import Pencil from "lucide-solid/icons/pencil";
import X from "lucide-solid/icons/x";
import { createMemo, createSignal, For, type JSX, onCleanup, onMount, Show } from "solid-js";
import { findCommand, runCommand } from "../commands/registry.ts";
import { useEnvironment } from "../environments/context.ts";
import { useThread } from "../threads/thread-context.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { count } from "../ui/format.ts";
import { attempt, toast } from "../ui/toasts.tsx";
import { draftFor } from "./draft.ts";

const PREVIEW_CHARACTERS = 200;

/** The messages that the bridge holds for later turns. */
export function Queue(): JSX.Element {
  const { detail } = useThread();
  const waiting = createMemo(() => detail.queue.filter(({ id }) => id !== detail.deliveringId));
  return (
    <Show when={waiting().length > 0}>
      <ol
        aria-label="Queued messages"
        class="mx-2 max-h-44 divide-y overflow-y-auto rounded-t-lg border border-b-0 bg-muted"
      >
        <For each={waiting()}>{(message) => <QueuedMessage message={message} />}</For>
      </ol>
    </Show>
  );
}

function QueuedMessage(props: { message: Message }): JSX.Element {
  const { api } = useEnvironment();
  const { thread } = useThread();
  const [editing, setEditing] = createSignal(false);
  const remove = (): Promise<boolean> =>
    attempt("Could not remove the message", () =>
      api.conversation.removeQueued.mutate({ threadId: thread.id, messageId: props.message.id }),
    );
  return (
    <li class="flex items-center gap-2 py-1 pr-1 pl-3">
      <Show when={!editing()} fallback={<Editor message={props.message} onDone={() => setEditing(false)} />}>
        <Clock class="text-muted-foreground" />
        <span class="min-w-0 flex-1 truncate">{props.message.text.slice(0, PREVIEW_CHARACTERS)}</span>
        <Show when={props.message.attachments.length}>
          {(files) => <span class="flex-none text-muted-foreground text-xs">{count(files(), "file")}</span>}
        </Show>
        <div class="flex">
          <IconButton
            icon={Pencil}
            label="Edit queued message"
            size="icon-sm"
            onClick={() => setEditing(true)}
          />
          <IconButton icon={X} label="Remove queued message" consequential size="icon-sm" onClick={remove} />
        </div>
      </Show>
    </li>
  );
}

function Editor(props: { message: Message; onDone(): void }): JSX.Element {
  const environment = useEnvironment();
  const { thread } = useThread();
  const { id: messageId, text: original } = props.message;
  let field!: HTMLTextAreaElement;
  let settled = false;

  const finish = (): void => {
    settled = true;
    props.onDone();
    runCommand(findCommand("composer.focus"));
  };
  const save = async (): Promise<void> => {
    const edit = { threadId: thread.id, messageId, text: field.value };
    if (
      await attempt("Could not change the message", () =>
        environment.api.conversation.editQueued.mutate(edit),
      )
    )
      finish();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Escape") finish();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    void save();
  };

  onMount(() => field.focus());
  // The queue does not wait for an edit, so the message can go out from under it.
  onCleanup(() => {
    if (settled || field.value === original) return;
    draftFor(environment.id, thread.id).putBack({ id: messageId, text: field.value, files: [] });
    toast({ title: "Your edit was not saved in time", description: "Its text is in the thread's composer." });
  });

  return (
    <>
      <textarea
        ref={field}
        aria-label="Queued message"
        class="field -ml-2 resize-none"
        rows={2}
        value={original}
        onKeyDown={onKeyDown}
      />
      <Button size="sm" onClick={finish}>
        Cancel
      </Button>
      <Button size="sm" variant="default" onClick={save}>
        Save
      </Button>
    </>
  );
}

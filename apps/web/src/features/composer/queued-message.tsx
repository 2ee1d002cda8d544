import type { Message } from "@trestle/protocol/thread";
import Clock from "lucide-solid/icons/clock";
import CornerDownRight from "lucide-solid/icons/corner-down-right";
import Pencil from "lucide-solid/icons/pencil";
import X from "lucide-solid/icons/x";
import { createSignal, type JSX, onMount, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import type { DraftField, DraftForm } from "../../client/drafts.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button, IconButton } from "../../ui/button.tsx";
import { DraftNote } from "../../ui/draft-note.tsx";
import { count } from "../../ui/format.ts";
import { attempt } from "../../ui/toasts.tsx";
import { findCommand, runCommand } from "../../workbench/command-registry.ts";
import { useThread } from "../../workbench/thread-context.ts";

const PREVIEW_CHARACTERS = 200;

export default function QueuedMessage(props: { message: Message; edits: DraftForm }): JSX.Element {
  const { api } = useEnvironment();
  const { thread } = useThread();
  const edit = props.edits.field(props.message.id, () => props.message.text);
  const [editing, setEditing] = createSignal(false);
  const remove = (): Promise<boolean> => {
    edit.discard();
    return attempt("Could not remove the message", () =>
      api.conversation.removeQueued.mutate({ threadId: thread.id, messageId: props.message.id }),
    );
  };
  const steer = (): Promise<boolean> =>
    attempt("Could not steer", () =>
      api.conversation.steerQueued.mutate({ threadId: thread.id, messageId: props.message.id }),
    );
  return (
    <li class="flex items-center gap-2 py-1 pr-1 pl-3">
      <Show
        when={!editing()}
        fallback={<Editor messageId={props.message.id} edit={edit} onDone={() => setEditing(false)} />}
      >
        <Clock class="text-muted-foreground" />
        <span class="min-w-0 flex-1 truncate">{props.message.text.slice(0, PREVIEW_CHARACTERS)}</span>
        <Show when={edit.isChanged()}>
          <Badge>Edit not saved</Badge>
        </Show>
        <Show when={props.message.attachments.length}>
          {(files) => <span class="flex-none text-muted-foreground text-xs">{count(files(), "file")}</span>}
        </Show>
        <Show when={props.message.steers}>
          <Badge variant="info">Steering</Badge>
        </Show>
        <div class="flex">
          <Show when={thread.turn && !props.message.steers}>
            <IconButton
              icon={CornerDownRight}
              label="Steer with this message"
              consequential
              size="icon-sm"
              onClick={steer}
            />
          </Show>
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

function Editor(props: { messageId: string; edit: DraftField<string>; onDone(): void }): JSX.Element {
  const { api } = useEnvironment();
  const { thread } = useThread();
  const { messageId, edit } = props;
  let field!: HTMLTextAreaElement;

  const close = (): void => {
    props.onDone();
    runCommand(findCommand("composer.focus"));
  };
  const cancel = (): void => {
    edit.discard();
    close();
  };
  const save = (): Promise<void> =>
    edit.save((text) =>
      attempt("Could not change the message", async () => {
        await api.conversation.editQueued.mutate({ threadId: thread.id, messageId, text });
        close();
      }),
    );
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Escape") close();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    void save();
  };
  onMount(() => field.focus());

  return (
    <>
      <div class="-ml-2 flex min-w-0 flex-1 flex-col gap-1">
        <textarea
          ref={field}
          aria-label="Queued message"
          class="field resize-none"
          rows={2}
          value={edit.get()}
          onInput={() => edit.set(field.value)}
          onKeyDown={onKeyDown}
        />
        <DraftNote label="queued message" draft={edit} />
      </div>
      <Button size="sm" onClick={cancel}>
        Cancel
      </Button>
      <Button size="sm" variant="default" onClick={save}>
        Save
      </Button>
    </>
  );
}

import { createEffect, createMemo, For, type JSX, lazy, on, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { toast } from "../../ui/toasts.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import { Draft } from "./draft.ts";

const QueuedMessage = lazy(() => import("./queued-message.tsx"));

/** The messages that the bridge holds for later turns. */
export function Queue(): JSX.Element {
  const { drafts } = useEnvironment();
  const { thread, detail, isDetailKnown } = useThread();
  const waiting = createMemo(() => detail.queue.filter(({ id }) => id !== detail.deliveringId));
  const edits = drafts.about("thread", thread.id, "queue");

  // The queue does not wait for an edit, so the message can go out from under it.
  const rescue = async (id: string): Promise<void> => {
    const text = await edits.field(id, "").take();
    if (!text) return;
    new Draft(drafts, thread.id).putBack({ id, text, files: [] });
    toast({ title: "Your edit was not saved in time", description: "Its text is in the thread's composer." });
  };
  createEffect(
    on([waiting, isDetailKnown, drafts.isLoaded], ([messages, isKnown]) => {
      if (!isKnown) return;
      for (const id of edits.names()) if (!messages.some((message) => message.id === id)) void rescue(id);
    }),
  );

  return (
    <Show when={waiting().length > 0}>
      <ol
        aria-label="Queued messages"
        class="mx-2 max-h-44 divide-y overflow-y-auto rounded-t-lg border border-b-0 bg-muted"
      >
        <For each={waiting()}>{(message) => <QueuedMessage message={message} edits={edits} />}</For>
      </ol>
    </Show>
  );
}

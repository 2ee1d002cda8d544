import { A } from "@solidjs/router";
import type { Thread } from "@trestle/protocol/thread";
import { createEffect, For, type JSX, Show, useContext } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Pending } from "../../client/query.tsx";
import { type Entry, isAsking } from "../../client/transcript.ts";
import { CloseDialog } from "../../ui/close-dialog.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { closeSheet } from "../../workbench/layout.ts";
import { openThread, ThreadContext } from "../../workbench/thread-context.ts";
import { ThreadScope } from "../../workbench/thread-scope.ts";
import { threadPath } from "../../workbench/thread-state.tsx";
import { Item } from "./item.tsx";

/** A thread's waiting requests, as its own page shows them, with what the agent said last. */
export default function RequestDialog(props: { thread: Thread }): JSX.Element {
  const { thread } = props;
  const close = useContext(CloseDialog);
  const open = openThread(useEnvironment(), thread);
  const { entries, hasOlder, loaded, load, problem } = open.transcript;
  const shown = (): Entry[] => {
    const first = entries().findIndex(isAsking);
    return entries().filter(
      (entry, index) => isAsking(entry) || (index === first - 1 && entry.item().body.type === "agent"),
    );
  };
  createEffect(() => thread.attention === null && close());
  createEffect(() => loaded() && hasOlder() && shown().length === 0 && setTimeout(load));
  return (
    <Dialog title={thread.title} class="max-w-2xl">
      <div class="flex min-h-0 flex-col overflow-y-auto px-4 pb-3">
        <ThreadContext.Provider value={open}>
          <ThreadScope.Provider value={thread.id}>
            <Show
              when={loaded()}
              fallback={<Pending what="the request" problem={problem()} onRetry={load} />}
            >
              <For each={shown()}>{(entry) => <Item entry={entry} hit={undefined} />}</For>
            </Show>
          </ThreadScope.Provider>
        </ThreadContext.Provider>
        <A
          href={threadPath(thread)}
          class="self-start text-info-foreground underline underline-offset-2"
          onClick={() => [close(), closeSheet()]}
        >
          Open the thread
        </A>
      </div>
    </Dialog>
  );
}

import type { TranscriptItem } from "@trestle/protocol/transcript";
import X from "lucide-solid/icons/x";
import { createEffect, createMemo, createSignal, type JSX, Show, untrack } from "solid-js";
import { browserStore } from "../../client/browser-store.ts";
import { useEnvironment } from "../../client/context.ts";
import { IconButton } from "../../ui/button.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import { NoticeItem } from "../timeline/notice.tsx";

/** For a thread that shows no timeline: the notice that its transcript ends with, until it is dismissed. */
export function LatestNotice(props: { onlyAdvisories?: boolean }): JSX.Element {
  const environment = useEnvironment();
  const { thread, transcript } = useThread();
  const key = [environment.id, "dismissed-notice", thread.id];
  const [dismissed, setDismissed] = createSignal(Number.POSITIVE_INFINITY);
  void browserStore.get<number>(key).then((item) => setDismissed(item ?? 0));
  createEffect(() => environment.state() === "online" && !transcript.loaded() && untrack(transcript.load));

  const latest = createMemo((): TranscriptItem | undefined => {
    const item = transcript.entries().at(-1)?.item();
    // A failure stays, since it holds the way to try again.
    return item && (item.id > dismissed() || thread.attention === "error") ? item : undefined;
  });
  const dismiss = ({ id }: TranscriptItem): void => browserStore.remember(key, setDismissed(id));
  return (
    <Show when={latest()} keyed>
      {(item) =>
        item.body.type === "notice" &&
        (item.body.advisory || !props.onlyAdvisories) && (
          <div
            role="status"
            class="flex max-h-[40%] flex-none items-start gap-2 overflow-y-auto border-t bg-background pr-2 pl-4"
          >
            <div class="min-w-0 flex-1">
              <NoticeItem item={item.id} notice={item.body} isLast />
            </div>
            <Show when={thread.attention !== "error"}>
              <IconButton
                icon={X}
                label="Dismiss notice"
                size="icon-sm"
                class="mt-1"
                onClick={() => dismiss(item)}
              />
            </Show>
          </div>
        )
      }
    </Show>
  );
}

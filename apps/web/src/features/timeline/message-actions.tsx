import type { Message } from "@trestle/protocol/thread";
import BookmarkPlus from "lucide-solid/icons/bookmark-plus";
import Pencil from "lucide-solid/icons/pencil";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { AfterPaint } from "../../ui/after-paint.tsx";
import { IconButton } from "../../ui/button.tsx";
import { CopyButton } from "../../ui/copy.tsx";
import { dateTime, timeOfDay } from "../../ui/format.ts";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { Additions } from "../../workbench/parts.tsx";
import { useThread } from "../../workbench/thread-context.ts";

export const ON_HOVER =
  "flex flex-wrap items-center justify-end gap-0.5 opacity-0 focus-within:opacity-100 group-hover/message:opacity-100 pointer-coarse:opacity-100";

/** The style draws it, so that it is no part of a conversation that is selected and copied. */
export function Time(props: { at: number }): JSX.Element {
  return (
    <time
      class="px-1 text-muted-foreground text-xs before:content-[attr(data-shown)]"
      data-shown={timeOfDay(props.at)}
      title={dateTime(props.at)}
    />
  );
}

/** Stands below one of the user's messages. */
export function MessageActions(props: {
  item: number;
  at: number;
  message: Pick<Message, "text" | "attachments">;
}): JSX.Element {
  const { isOwner } = useEnvironment();
  const { thread, transcript } = useThread();
  const turn = (): number | undefined =>
    transcript.turns().find(({ messageItem }) => messageItem === props.item)?.number;
  return (
    <div class={`${ON_HOVER} -mt-1 -mb-3 min-h-[calc(24px*var(--text-scale,1))] pointer-coarse:min-h-9`}>
      <AfterPaint>
        <Time at={props.at} />
        <Additions
          place="message"
          context={{ threadId: thread.id, itemId: props.item, role: "user", text: props.message.text }}
        />
        <CopyButton text={props.message.text} label="Copy message" />
        <Show when={isOwner}>
          <IconButton
            icon={BookmarkPlus}
            label="Save as a prompt"
            size="icon-sm"
            onClick={() =>
              openDialog(() => import("../prompts/prompt-dialog.tsx"), { text: props.message.text })
            }
          />
        </Show>
        <Show
          when={
            isOwner &&
            thread.kind === "acp" &&
            thread.status === "active" &&
            thread.repositories.length === 0 &&
            turn()
          }
        >
          {(number) => (
            <IconButton
              icon={Pencil}
              label="Edit and run again"
              size="icon-sm"
              onClick={() =>
                openDialog(() => import("../history/rewind-dialog.tsx"), {
                  thread,
                  turn: number(),
                  message: props.message,
                })
              }
            />
          )}
        </Show>
      </AfterPaint>
    </div>
  );
}

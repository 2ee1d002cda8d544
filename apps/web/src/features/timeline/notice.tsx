import type { Notice } from "@trestle/protocol/transcript";
import { type JSX, lazy, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { useEnvironment } from "../../client/context.ts";
import { CommandLine } from "../../ui/copy.tsx";
import { ScrollBox } from "../../ui/scroll-box.tsx";
import { TONES } from "../../ui/toasts.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import { createUnfolded } from "./search-hit.ts";

const ReviewGrants = lazy(() => import("./review-grants.tsx"));
const TakeBack = lazy(() => import("../history/take-back.tsx"));
const WaysOn = lazy(() => import("./ways-on.tsx"));

export function NoticeItem(props: { item: number; notice: Notice; isLast: boolean }): JSX.Element {
  const { isOwner } = useEnvironment();
  const { thread } = useThread();
  const { level, text, command, detail: explanation } = props.notice;
  const [open, setOpen] = createUnfolded();
  return (
    <div
      class={
        level === "error"
          ? "my-2 flex gap-2 rounded-lg border border-destructive/30 bg-error-surface p-3"
          : "flex gap-2 py-1.5 text-muted-foreground"
      }
    >
      <Dynamic component={TONES[level].icon} class={`mt-0.75 ${TONES[level].color}`} />
      <div class="wrap-anywhere flex min-w-0 flex-1 flex-col gap-2">
        <p class="whitespace-pre-wrap">{text}</p>
        <Show when={command}>{(line) => <CommandLine command={line()} />}</Show>
        <Show when={explanation}>
          <details
            class="text-muted-foreground"
            open={open()}
            onToggle={(event) => setOpen(event.currentTarget.open)}
          >
            <summary class="w-fit cursor-default rounded-sm text-xs">Details</summary>
            <ScrollBox
              as="pre"
              class="mt-1 max-h-60 overflow-y-auto whitespace-pre-wrap font-mono text-xs leading-5"
            >
              {explanation}
            </ScrollBox>
          </details>
        </Show>
        <Show when={props.notice.remedy === "redo" && isOwner && thread.status === "active"}>
          <TakeBack notice={props.item} />
        </Show>
        <Show when={props.notice.remedy === "grants" && isOwner}>
          <ReviewGrants wanted={props.notice.grants} />
        </Show>
        <Show when={props.isLast && isOwner && thread.attention === "error" && thread.status === "active"}>
          <WaysOn remedy={props.notice.remedy} />
        </Show>
      </div>
    </div>
  );
}

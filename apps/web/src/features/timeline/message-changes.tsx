import type { MessageChange } from "@trestle/protocol/transcript";
import { For, type JSX, Show } from "solid-js";
import { ScrollBox } from "../../ui/scroll-box.tsx";

const SUMMARIES: Record<MessageChange["kind"], (by: string) => string> = {
  added: (by) => `${by} added to this`,
  replaced: (by) => `${by} sent something else in its place`,
  missed: (by) => `Sent without an answer from ${by}`,
  blocked: () => "Not sent to the agent",
  answered: () => "Not sent to the agent",
};

/** Stands below a message that plugins have had a hand in. Why one was not sent follows as a notice. */
export default function MessageChanges(props: { changes: MessageChange[] }): JSX.Element {
  return (
    <div class="flex max-w-[88%] flex-col items-end gap-1 text-muted-foreground text-xs">
      <For each={props.changes}>
        {({ by, kind, text }) => (
          <Show when={kind !== "blocked" && kind !== "answered"} fallback={<p>{SUMMARIES[kind](by)}</p>}>
            <details class="max-w-full" open={kind !== "missed" && text.length <= 300}>
              <summary class="ml-auto w-fit cursor-default rounded-sm">{SUMMARIES[kind](by)}</summary>
              <ScrollBox
                as="pre"
                class="wrap-anywhere mt-1 ml-auto max-h-60 w-fit overflow-y-auto whitespace-pre-wrap rounded-xl border px-3 py-1.5 font-sans text-sm"
              >
                {text}
              </ScrollBox>
            </details>
          </Show>
        )}
      </For>
    </div>
  );
}

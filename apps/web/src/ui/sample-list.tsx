import type { Sample } from "@trestle/protocol/thread";
import { For, type JSX, Show } from "solid-js";
import { ScrollBox } from "./scroll-box.tsx";

export function SampleList(props: { sample: Sample }): JSX.Element {
  const more = (): number => props.sample.total - props.sample.items.length;
  return (
    <ScrollBox
      as="ul"
      class="max-h-28 flex-none overflow-y-auto rounded-md border bg-code px-2.5 py-1.5 font-mono text-xs leading-5"
    >
      <For each={props.sample.items}>{(item) => <li class="wrap-anywhere pl-4 -indent-4">{item}</li>}</For>
      <Show when={more() > 0}>
        <li class="text-muted-foreground">and {more()} more</li>
      </Show>
    </ScrollBox>
  );
}

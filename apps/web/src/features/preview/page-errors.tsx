import ChevronRight from "lucide-solid/icons/chevron-right";
import { createSignal, For, type JSX, Show } from "solid-js";
import { Button } from "../../ui/button.tsx";
import { count } from "../../ui/format.ts";
import { ScrollBox } from "../../ui/scroll-box.tsx";

export function PageErrors(props: { errors: string[]; onClear(): void; onSend?(): void }): JSX.Element {
  const [open, setOpen] = createSignal(true);
  return (
    <section aria-label="Console errors" class="flex-none border-t text-xs">
      <div class="flex items-center gap-1 p-1">
        <Button
          size="sm"
          variant="ghost"
          class="text-destructive-foreground"
          aria-expanded={open()}
          onClick={() => setOpen(!open())}
        >
          <ChevronRight class={open() ? "rotate-90" : ""} />
          {count(props.errors.length, "error")}
        </Button>
        <span class="flex-1" />
        <Button size="sm" variant="ghost-muted" onClick={props.onClear}>
          Clear
        </Button>
        <Show when={props.onSend}>
          <Button size="sm" consequential onClick={() => props.onSend?.()}>
            Send to the agent
          </Button>
        </Show>
      </div>
      <Show when={open()}>
        <ScrollBox class="max-h-32 overflow-y-auto">
          <ul class="divide-y border-t font-mono">
            <For each={props.errors}>
              {(error) => <li class="wrap-anywhere whitespace-pre-wrap px-3 py-1.5">{error}</li>}
            </For>
          </ul>
        </ScrollBox>
      </Show>
    </section>
  );
}

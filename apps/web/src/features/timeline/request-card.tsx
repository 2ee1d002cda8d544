import Hand from "lucide-solid/icons/hand";
import type { JSX, ParentProps } from "solid-js";
import { holdGuard } from "../../workbench/request-guard.ts";

/** The frame of whatever waits for the user. `need` says what for. */
export function RequestCard(props: ParentProps<{ label: string; title: string; need: string }>): JSX.Element {
  holdGuard();
  return (
    <section
      aria-label={props.label}
      data-request
      class="my-2 divide-y overflow-hidden rounded-lg border border-warning/50 font-normal font-sans text-foreground not-italic"
    >
      <header class="flex gap-2 bg-warning-surface px-3 py-2">
        <Hand class="mt-0.75 text-warning" />
        <h3 class="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap font-medium">{props.title}</h3>
        <span class="flex-none text-warning-foreground text-xs leading-5">{props.need}</span>
      </header>
      {props.children}
    </section>
  );
}

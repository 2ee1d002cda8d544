import ChevronRight from "lucide-solid/icons/chevron-right";
import { type JSX, type ParentProps, Show } from "solid-js";
import { createUnfolded } from "./search-hit.ts";

interface DisclosureProps extends ParentProps {
  icon: JSX.Element;
  summary: string;
  aside?: string;
  end?: JSX.Element;
  /** Shown below while it is closed, such as the latest output of a command. */
  preview?: string;
  /** There is nothing more to show. */
  bare?: boolean;
}

/** One quiet line that opens to its details, which are built only then. */
export function Disclosure(props: DisclosureProps): JSX.Element {
  const [open, setOpen] = createUnfolded();
  return (
    <>
      <button
        type="button"
        class="group -mx-1.5 flex h-7 pointer-coarse:h-9 w-[calc(100%+0.75rem)] items-center gap-2 rounded-md px-1.5 text-left text-muted-foreground enabled:hover:bg-muted"
        disabled={props.bare}
        aria-expanded={props.bare ? undefined : open()}
        onClick={() => setOpen(!open())}
      >
        {props.icon}
        <span class="truncate">{props.summary}</span>
        <Show when={props.aside && !open()}>
          <span class="shrink-1000 truncate text-xs">{props.aside}</span>
        </Show>
        {props.end}
        <Show when={!props.bare}>
          <ChevronRight class={`size-3 opacity-60 ${open() ? "rotate-90" : ""}`} />
        </Show>
      </button>
      <Show when={!open() && props.preview}>
        <pre class="mb-1 ml-1.5 overflow-hidden text-ellipsis border-l pl-4 font-mono text-muted-foreground text-xs leading-5">
          {props.preview}
        </pre>
      </Show>
      <Show when={open() && !props.bare}>
        <div class="pt-0.5 pb-2">{props.children}</div>
      </Show>
    </>
  );
}

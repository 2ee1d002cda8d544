import ChevronRight from "lucide-solid/icons/chevron-right";
import FileIcon from "lucide-solid/icons/file";
import { type JSX, type ParentProps, Show } from "solid-js";

interface TreeRowProps extends ParentProps {
  name: string;
  depth: number;
  /** Undefined for a file. */
  open?: boolean;
  dimmed?: boolean;
  onClick(): void;
}

export function TreeRow(props: TreeRowProps): JSX.Element {
  return (
    <button
      type="button"
      data-row
      class="flex h-6 w-full min-w-0 items-center gap-1.5 rounded-md pr-2 text-left pointer-coarse:h-9 hover:bg-muted"
      classList={{ "text-muted-foreground": props.dimmed }}
      style={{ "padding-left": `${6 + 12 * props.depth}px` }}
      title={props.name}
      aria-expanded={props.open}
      onClick={props.onClick}
    >
      <Show when={props.open !== undefined} fallback={<FileIcon class="text-muted-foreground" />}>
        <ChevronRight class={`text-muted-foreground ${props.open ? "rotate-90" : ""}`} />
      </Show>
      <span class="flex-1 truncate">{props.name}</span>
      {props.children}
    </button>
  );
}

export function toggled(set: ReadonlySet<string>, member: string): Set<string> {
  const next = new Set(set);
  if (!next.delete(member)) next.add(member);
  return next;
}

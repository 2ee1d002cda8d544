import type { TaskCompletion } from "@trestle/protocol/task";
import type { JSX } from "solid-js";
import { statusLabel } from "./marks.tsx";

interface Props {
  completion: TaskCompletion;
  checked: boolean;
  onChange(checked: boolean): void;
}

/** The question that comes with archiving or destroying a task's thread. */
export function CompletionChoice(props: Props): JSX.Element {
  return (
    <label class="flex items-start gap-2.5 rounded-lg border px-3 py-2">
      <input
        type="checkbox"
        class="mt-0.75 size-3.5 flex-none accent-primary"
        checked={props.checked}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      <span class="min-w-0">
        Move {props.completion.key} to {statusLabel(props.completion.status)}
        <span class="block truncate text-muted-foreground text-xs">{props.completion.title}</span>
      </span>
    </label>
  );
}

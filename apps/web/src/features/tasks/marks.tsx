import type { TaskStatus } from "@trestle/protocol/task-status";
import { For, type JSX, Show } from "solid-js";
import type { PickerOption } from "../../ui/picker.tsx";

const STATUS_LOOKS: Record<TaskStatus, { label: string; color: string; filled: number }> = {
  todo: { label: "To do", color: "text-muted-foreground", filled: 0 },
  in_progress: { label: "In progress", color: "text-warning", filled: 50 },
  in_review: { label: "In review", color: "text-success", filled: 75 },
  done: { label: "Done", color: "text-primary", filled: 100 },
};

export const STATUSES: TaskStatus[] = ["todo", "in_progress", "in_review", "done"];

export const statusLabel = (status: TaskStatus): string => STATUS_LOOKS[status].label;

export function StatusMark(props: { status: TaskStatus }): JSX.Element {
  return (
    <svg viewBox="0 0 14 14" fill="none" class="size-3.5 flex-none self-center" aria-hidden="true">
      <g stroke="currentColor" class={STATUS_LOOKS[props.status].color}>
        <circle
          cx="7"
          cy="7"
          r="6"
          stroke-width="1.5"
          fill={props.status === "done" ? "currentColor" : "none"}
        />
        <circle
          cx="7"
          cy="7"
          r="2"
          stroke-width="4"
          pathLength="100"
          stroke-dasharray={`${STATUS_LOOKS[props.status].filled} 100`}
          transform="rotate(-90 7 7)"
        />
      </g>
      <Show when={props.status === "done"}>
        <path
          d="m4.25 7.25 1.9 1.9 3.6-3.9"
          stroke-width="1.5"
          stroke-linecap="round"
          class="stroke-background"
        />
      </Show>
    </svg>
  );
}

export const STATUS_OPTIONS: PickerOption<TaskStatus>[] = STATUSES.map((status) => ({
  id: status,
  label: statusLabel(status),
  icon: () => <StatusMark status={status} />,
}));

const PRIORITY_LABELS = ["No priority", "Lowest", "Low", "Medium", "High", "Highest"];
const HIGHEST = 5;

export const priorityLabel = (priority: number): string => PRIORITY_LABELS[priority] ?? String(priority);

export function PriorityMark(props: { priority: number }): JSX.Element {
  return (
    <svg viewBox="0 0 14 14" class="size-3.5 flex-none self-center fill-muted-foreground" aria-hidden="true">
      <Show
        when={props.priority >= HIGHEST}
        fallback={
          <For each={[1, 2, 3, 4]}>
            {(bar) => (
              <rect
                x={bar * 3.5 - 3}
                y={12 - bar * 2.75}
                width="2.5"
                height={bar * 2.75 + 1}
                rx="0.75"
                opacity={bar <= props.priority ? 1 : 0.25}
              />
            )}
          </For>
        }
      >
        <rect x="0.5" y="0.5" width="13" height="13" rx="3" class="fill-destructive" />
        <path d="M7 3.75v3.75M7 10.25v.01" stroke="#fff" stroke-width="1.75" stroke-linecap="round" />
      </Show>
    </svg>
  );
}

export const PRIORITY_OPTIONS: PickerOption<string>[] = [5, 4, 3, 2, 1, 0].map((priority) => ({
  id: String(priority),
  label: priorityLabel(priority),
  icon: () => <PriorityMark priority={priority} />,
}));

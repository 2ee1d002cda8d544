import type { TaskSummary } from "@trestle/protocol/task";
import Ban from "lucide-solid/icons/ban";
import ListTree from "lucide-solid/icons/list-tree";
import { For, type JSX, Show } from "solid-js";
import { Badge } from "../../ui/badge.tsx";
import { stateOf, ThreadIndicator } from "../../workbench/thread-state.tsx";
import { useBoard } from "./board-state.ts";
import { PriorityMark, priorityLabel } from "./marks.tsx";

const MOST_TAGS = 3;

export const TAG =
  "flex h-5 min-w-0 items-center gap-1 rounded-full border px-2 text-muted-foreground text-xs";

export function CardContent(props: { task: TaskSummary }): JSX.Element {
  const board = useBoard();
  const blockers = (): string[] => (props.task.status === "done" ? [] : board.blockersOf(props.task));
  const children = (): TaskSummary[] => board.childrenOf(props.task.key);
  return (
    <>
      <div class="flex h-4 items-center gap-1.5 text-muted-foreground text-xs">
        <span class="whitespace-nowrap tabular-nums">{props.task.key}</span>
        <span class="min-w-0 flex-1 truncate">{props.task.parentKey && `in ${props.task.parentKey}`}</span>
        <Show when={board.openThreadOf(props.task.key)}>
          {(thread) => (
            <>
              <span aria-hidden="true" class="truncate">
                {stateOf(thread())}
              </span>
              <ThreadIndicator thread={thread()} />
            </>
          )}
        </Show>
        <Show when={props.task.priority > 0}>
          <span
            role="img"
            class="flex"
            aria-label={`${priorityLabel(props.task.priority)} priority`}
            title={`${priorityLabel(props.task.priority)} priority`}
          >
            <PriorityMark priority={props.task.priority} />
          </span>
        </Show>
      </div>
      <div class="wrap-anywhere line-clamp-3">{props.task.title}</div>
      <div class="mt-0.5 flex flex-wrap gap-1 empty:hidden">
        <Show when={blockers().length > 0}>
          <Badge variant="warning">
            <Ban class="size-3" />
            {blockers().length === 1 ? `Blocked by ${blockers()[0]}` : `${blockers().length} blockers`}
          </Badge>
        </Show>
        <Show when={children().length > 0}>
          <span class={`${TAG} tabular-nums`} title="Subtasks done">
            <ListTree class="size-3" />
            {children().filter(({ status }) => status === "done").length}/{children().length}
          </span>
        </Show>
        <For each={props.task.tags.slice(0, MOST_TAGS)}>
          {(tag) => (
            <span class={TAG}>
              <span class="truncate">{tag}</span>
            </span>
          )}
        </For>
        <Show when={props.task.tags.length > MOST_TAGS}>
          <span class={TAG}>+{props.task.tags.length - MOST_TAGS}</span>
        </Show>
      </div>
    </>
  );
}

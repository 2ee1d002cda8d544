import { A, useLocation } from "@solidjs/router";
import { LIMITS } from "@trestle/protocol/limits";
import type { TaskSummary } from "@trestle/protocol/task";
import Play from "lucide-solid/icons/play";
import Plus from "lucide-solid/icons/plus";
import X from "lucide-solid/icons/x";
import { createMemo, createSignal, For, type JSX, type ParentProps, Show } from "solid-js";
import { providerLabel } from "../../client/environment.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { Picker, type PickerOption } from "../../ui/picker.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { stateOf, ThreadIndicator, threadPath } from "../../workbench/thread-state.tsx";
import { type Board, useBoard } from "./board-state.ts";
import { StatusMark, statusLabel } from "./marks.tsx";
import { taskPath } from "./paths.ts";
import { startTask } from "./task-actions.ts";

const ROW = "flex h-7 min-w-0 flex-1 items-center gap-2 rounded-md px-2 pointer-coarse:h-10";
const FIRST_ROWS = 50;

export function Section(props: ParentProps<{ title: string; action?: JSX.Element }>): JSX.Element {
  return (
    <section aria-label={props.title} class="flex flex-col border-t py-2">
      <header class="flex min-h-7 items-center justify-between gap-2">
        <h3 class="font-medium">{props.title}</h3>
        {props.action}
      </header>
      {props.children}
    </section>
  );
}

/** Newest first, which is where the one wanted usually is. */
export function taskOptions(
  board: Board,
  isEligible: (task: TaskSummary) => boolean,
): PickerOption<string>[] {
  const eligible = board.all().filter(isEligible);
  return eligible.map(({ key, title }) => ({ id: key, label: `${key} ${title}` })).reverse();
}

function TaskRows(props: { tasks: TaskSummary[]; onRemove?(key: string): void }): JSX.Element {
  const location = useLocation();
  const [most, setMost] = createSignal(FIRST_ROWS);
  return (
    <div class="-mx-2 flex flex-col">
      <For each={props.tasks.slice(0, most())}>
        {(task) => (
          <div class="flex items-center">
            <A href={taskPath(task.key) + location.search} class={`${ROW} hover:bg-accent`}>
              <StatusMark status={task.status} />
              <span class="whitespace-nowrap text-muted-foreground text-xs tabular-nums">{task.key}</span>
              <span class="truncate">{task.title}</span>
              <span class="sr-only">{statusLabel(task.status)}</span>
            </A>
            <Show when={props.onRemove}>
              <IconButton
                icon={X}
                size="icon-sm"
                class="mr-2"
                label={`Remove ${task.key}`}
                consequential
                onClick={() => props.onRemove?.(task.key)}
              />
            </Show>
          </div>
        )}
      </For>
      <Show when={props.tasks.length > most()}>
        <Button variant="ghost-muted" onClick={() => setMost(most() * 4)}>
          Show more
        </Button>
      </Show>
    </div>
  );
}

export function TaskThreads(props: { task: TaskSummary }): JSX.Element {
  const board = useBoard();
  const { environment } = board;
  const { key, projectId } = props.task;
  return (
    <div class="-mx-2 flex flex-col gap-1 pb-3 empty:hidden">
      <For each={board.threadsOf(key).toReversed()}>
        {(thread) => (
          <A
            href={threadPath(thread)}
            class="mx-2 flex h-9 items-center gap-2 rounded-md border px-2.5 hover:bg-accent"
            title={thread.title}
          >
            <ThreadIndicator thread={thread} />
            <span class="whitespace-nowrap font-medium">Open thread</span>
            <span class="min-w-0 flex-1 truncate text-right text-muted-foreground text-xs">
              {providerLabel(environment, thread.provider)} · {stateOf(thread)}
            </span>
          </A>
        )}
      </For>
      <Show when={environment.isOwner && projectId !== null && !board.openThreadOf(key)}>
        <Button
          variant={props.task.status === "done" ? "outline" : "default"}
          class="mx-2 h-8"
          onClick={() => startTask(board, props.task)}
        >
          <Play />
          {board.threadsOf(key).length > 0 ? "Start again" : "Start"}
        </Button>
      </Show>
    </div>
  );
}

export function Subtasks(props: { task: TaskSummary }): JSX.Element {
  const board = useBoard();
  const { api, drafts, isOwner } = board.environment;
  const { key: parentKey, projectId } = props.task;
  const children = (): TaskSummary[] => board.childrenOf(parentKey);
  const typed = drafts.about("task", parentKey).field("subtask", "");
  const add = async (): Promise<void> => {
    const title = typed.get();
    if (title.trim() === "" || projectId === null) return;
    // Cleared at once, so that the next one can be typed while this is saved.
    typed.discard();
    if (
      !(await attempt("Could not add the subtask", () =>
        api.tasks.create.mutate({ projectId, parentKey, title }),
      ))
    )
      typed.set(title + typed.get());
  };
  const progress = (
    <Show when={children().length > 0}>
      <span class="text-muted-foreground text-xs tabular-nums">
        {children().filter(({ status }) => status === "done").length} of {children().length} done
      </span>
    </Show>
  );
  return (
    <Show when={isOwner || children().length > 0}>
      <Section title="Subtasks" action={progress}>
        <TaskRows tasks={children()} />
        <Show when={isOwner && projectId !== null}>
          <label class={`${ROW} -mx-2 flex-none focus-within:bg-accent`}>
            <Plus class="text-muted-foreground" />
            <input
              aria-label="Add a subtask"
              placeholder="Add a subtask…"
              autocomplete="off"
              maxLength={LIMITS.taskTitleCharacters}
              class="min-w-0 flex-1 outline-none"
              value={typed.get()}
              onInput={(event) => typed.set(event.currentTarget.value)}
              onKeyDown={(event) => event.key === "Enter" && add()}
            />
          </label>
        </Show>
      </Section>
    </Show>
  );
}

export function Blockers(props: { task: TaskSummary }): JSX.Element {
  const board = useBoard();
  const { isOwner } = board.environment;
  const { key } = props.task;
  const setBlockers = (blockedBy: string[]): void => void board.edit(key, { blockedBy });
  const blocked = createMemo(() =>
    board.all().flatMap((other) => (other.blockedBy.includes(key) && board.tasks.find(other.key)) || []),
  );
  const candidates = createMemo(() => {
    const taken = new Set([key, ...props.task.blockedBy]);
    return taskOptions(board, (other) => other.status !== "done" && !taken.has(other.key));
  });
  return (
    <>
      <Show when={isOwner || props.task.blockedBy.length > 0}>
        <Section title="Blocked by">
          <TaskRows
            tasks={props.task.blockedBy.flatMap((blocker) => board.tasks.find(blocker) ?? [])}
            onRemove={
              isOwner
                ? (gone) => setBlockers(props.task.blockedBy.filter((other) => other !== gone))
                : undefined
            }
          />
          <Show when={isOwner}>
            <div class="-mx-2 flex">
              <Picker
                label="Blocked by"
                icon={Plus}
                value="Add a blocker"
                options={candidates()}
                onChange={(blocker) => setBlockers([...props.task.blockedBy, blocker])}
              />
            </div>
          </Show>
        </Section>
      </Show>
      <Show when={blocked().length > 0}>
        <Section title="Blocking">
          <TaskRows tasks={blocked()} />
        </Section>
      </Show>
    </>
  );
}

import type { TaskSummary } from "@trestle/protocol/task";
import ChevronRight from "lucide-solid/icons/chevron-right";
import CornerDownRight from "lucide-solid/icons/corner-down-right";
import GitBranch from "lucide-solid/icons/git-branch";
import SearchX from "lucide-solid/icons/search-x";
import Trash from "lucide-solid/icons/trash";
import X from "lucide-solid/icons/x";
import { createMemo, createSignal, type JSX, onMount, type ParentProps, Show } from "solid-js";
import { Button, type Icon, IconButton } from "../../ui/button.tsx";
import { CopyButton } from "../../ui/copy.tsx";
import { isFocusFree } from "../../ui/focus.ts";
import { dateTime } from "../../ui/format.ts";
import { isNarrow } from "../../ui/media.ts";
import { Picker, type PickerOption } from "../../ui/picker.tsx";
import { EmptyState, Loading } from "../../ui/states.tsx";
import { useBoard } from "./board-state.ts";
import { Tags } from "./fields.tsx";
import { PRIORITY_OPTIONS, STATUS_OPTIONS } from "./marks.tsx";
import { Blockers, Subtasks, TaskThreads, taskOptions } from "./relations.tsx";
import { deleteTask, moveTask } from "./task-actions.ts";
import { TaskDescription, TaskTitle } from "./task-text.tsx";

export const DETAILS_ID = "task-details";

export function TaskPanel(props: { taskKey: string }): JSX.Element {
  const board = useBoard();
  const task = (): TaskSummary | undefined => board.tasks.find(props.taskKey);
  let panel: HTMLElement | undefined;
  // Leaving a field saves it. The next Escape closes the panel.
  const leaveField = (event: KeyboardEvent): void => {
    const leaves = event.key === "Escape" || (event.key === "Enter" && (event.ctrlKey || event.metaKey));
    const { target } = event;
    if (
      !leaves ||
      !(target instanceof Element && panel?.contains(target) && target.matches("input, textarea"))
    )
      return;
    event.preventDefault();
    panel.focus();
  };
  // The link that led to another task went with the last one's details.
  const keepFocus = (): void => {
    if (isNarrow() || isFocusFree()) panel?.focus();
  };
  const missing = (
    <Show when={board.tasks.fresh()} fallback={<Loading label="Loading the task…" />}>
      <EmptyState icon={SearchX} title="There is no such task" description="It may have been deleted." />
    </Show>
  );
  return (
    <aside
      ref={panel}
      id={DETAILS_ID}
      aria-label="Task details"
      tabIndex={-1}
      class="flex flex-none flex-col bg-background outline-none max-md:fixed max-md:inset-0 max-md:z-20 md:w-100 md:max-w-[55%] md:border-l"
      onKeyDown={leaveField}
    >
      <header class="flex h-11 flex-none items-center gap-0.5 border-b pr-2 pl-4">
        <Show when={task()?.parentKey}>
          {(parentKey) => (
            <>
              <Button variant="ghost-muted" class="-ml-2 px-2" onClick={() => board.open(parentKey())}>
                {parentKey()}
              </Button>
              <ChevronRight class="mr-1.5 size-3 text-muted-foreground" />
            </>
          )}
        </Show>
        <h2 class="min-w-0 flex-1 truncate font-medium">{props.taskKey}</h2>
        <CopyButton text={props.taskKey} label="Copy key" />
        <Show when={board.environment.isOwner && task()}>
          {(found) => (
            <IconButton icon={Trash} label="Delete task" onClick={() => deleteTask(board, found())} />
          )}
        </Show>
        <IconButton icon={X} label="Close details" onClick={() => board.open(undefined)} />
      </header>
      <Show when={task()} keyed fallback={missing}>
        {(found) => <TaskDetails task={found} onShown={keepFocus} />}
      </Show>
    </aside>
  );
}

function TaskDetails(props: { task: TaskSummary; onShown(): void }): JSX.Element {
  const { task } = props;
  onMount(props.onShown);
  return (
    <div class="min-h-0 flex-1 overflow-y-auto px-4 py-3">
      <TaskTitle task={task} />
      <Properties task={task} />
      <TaskThreads task={task} />
      <TaskDescription taskKey={task.key} />
      <Subtasks task={task} />
      <Blockers task={task} />
      <p class="border-t pt-3 text-muted-foreground text-xs">
        Added {dateTime(task.createdAt)} · Changed {dateTime(task.updatedAt)}
      </p>
    </div>
  );
}

function Properties(props: { task: TaskSummary }): JSX.Element {
  const board = useBoard();
  const { api, drafts, isOwner, projects } = board.environment;
  const { task } = props;
  const { key, projectId } = task;
  const parents = createMemo(() => [
    { id: "", label: "None" },
    ...taskOptions(board, (other) => other.key !== key && (other.projectId ?? projectId) === projectId),
  ]);
  const [branches, setBranches] = createSignal<string[]>([]);
  if (isOwner && projectId !== null) {
    // Without the list the base stays as it is, and Start reports what is wrong with the folder.
    api.projects.branches.query({ projectId }).then(
      (folder) => folder.kind === "repository" && setBranches(folder.branches),
      () => {},
    );
  }
  return (
    <dl class="py-3">
      <Choice
        label="Status"
        options={STATUS_OPTIONS}
        value={board.statusOf(task)}
        onChange={(status) => moveTask(board, task, status)}
      />
      <Choice
        label="Priority"
        options={PRIORITY_OPTIONS}
        value={String(task.priority)}
        onChange={(priority) => board.edit(key, { priority: Number(priority) })}
      />
      <Show when={isOwner || task.tags.length > 0}>
        <Property name="Tags">
          <Tags
            tags={task.tags}
            typed={drafts.about("task", key).field("tag", "")}
            known={board.tags()}
            onChange={isOwner ? (tags) => board.edit(key, { tags }) : undefined}
          />
        </Property>
      </Show>
      <Choice
        label="Parent"
        icon={CornerDownRight}
        options={parents()}
        value={task.parentKey ?? ""}
        onChange={(parentKey) => board.edit(key, { parentKey: parentKey || null })}
      />
      <Choice
        label="Base branch"
        icon={GitBranch}
        options={[{ id: "", label: "Default" }, ...branches().map((name) => ({ id: name, label: name }))]}
        value={task.baseBranch ?? ""}
        onChange={(branch) => board.edit(key, { baseBranch: branch || null })}
      />
      <Property name="Project">
        <span class="truncate px-2">{projects.find(projectId ?? "")?.name ?? "None"}</span>
      </Property>
    </dl>
  );
}

function Property(props: ParentProps<{ name: string }>): JSX.Element {
  return (
    <div class="flex min-h-7">
      <dt class="w-22 flex-none py-1 text-muted-foreground pointer-coarse:py-2">{props.name}</dt>
      <dd class="flex min-w-0 flex-1 items-center *:text-foreground">{props.children}</dd>
    </div>
  );
}

interface ChoiceProps<Id extends string> {
  label: string;
  icon?: Icon;
  options: PickerOption<Id>[];
  value: Id;
  onChange(id: Id): void;
}

function Choice<Id extends string>(props: ChoiceProps<Id>): JSX.Element {
  const { isOwner } = useBoard().environment;
  const text = (): string => props.options.find(({ id }) => id === props.value)?.label ?? props.value;
  return (
    <Property name={props.label}>
      {isOwner ? <Picker {...props} /> : <span class="truncate px-2">{text()}</span>}
    </Property>
  );
}

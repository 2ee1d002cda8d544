import { useNavigate, useSearchParams } from "@solidjs/router";
import type { TaskStatus } from "@trestle/protocol/task-status";
import Plus from "lucide-solid/icons/plus";
import SquareKanban from "lucide-solid/icons/square-kanban";
import WifiOff from "lucide-solid/icons/wifi-off";
import { createEffect, createMemo, For, type JSX, Match, on, onCleanup, Show, Switch } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Button } from "../../ui/button.tsx";
import { isFocusFree } from "../../ui/focus.ts";
import { isNarrow } from "../../ui/media.ts";
import { EmptyState, Loading } from "../../ui/states.tsx";
import { toast } from "../../ui/toasts.tsx";
import { isDialogOpen, openDialog } from "../../workbench/dialog-host.tsx";
import { EnvironmentPicker } from "../../workbench/environment-picker.tsx";
import { threadPath } from "../../workbench/thread-state.tsx";
import { TitleBar } from "../../workbench/title-bar.tsx";
import { openAddProject } from "../projects/project-actions.ts";
import type { CardActions } from "./board-keys.ts";
import { type Board, BoardContext, createBoard, useBoard } from "./board-state.ts";
import { Column } from "./column.tsx";
import { type Cursor, createCursor } from "./cursor.ts";
import { DETAILS_ID, TaskPanel } from "./details.tsx";
import { FilterBar, SEARCH_ID } from "./filter-bar.tsx";
import { STATUSES, StatusMark, statusLabel } from "./marks.tsx";
import { startTask } from "./task-actions.ts";

const HINTS: [keys: string, action: string, ownerOnly?: true][] = [
  ["↑↓←→", "select"],
  ["Shift+↑↓←→", "move", true],
  ["Enter", "open"],
  ["S", "start", true],
  ["0–5", "priority", true],
  ["C", "new", true],
  ["/", "search"],
];

export default function TasksPage(): JSX.Element {
  const environment = useEnvironment();
  const board = createBoard(environment);
  if (environment.isOwner) environment.drafts.forgetOrphans("task", board.tasks);
  return (
    <BoardContext.Provider value={board}>
      <BoardView />
    </BoardContext.Provider>
  );
}

function BoardView(): JSX.Element {
  const board = useBoard();
  const { environment } = board;
  const cursor = createCursor(board);
  const navigate = useNavigate();
  const canAdd = (): boolean => environment.isOwner && environment.projects.rows().length > 0;

  const add = (status: TaskStatus = "todo"): void =>
    openDialog(() => import("./new-task-dialog.tsx"), {
      status,
      projectId: board.filters.project,
      knownTags: board.tags(),
      onCreated(task) {
        board.include(task);
        cursor.follow(task.key);
        const action = { label: "Open", run: () => board.open(task.key) };
        if (!cursor.isAt(task.key)) toast({ title: `Added ${task.key}. The filters hide it.`, action });
        // After the dialog has given the focus back.
        setTimeout(cursor.focus);
      },
    });

  const actions: CardActions = {
    open({ key }) {
      board.open(key);
      // The router shows the details a moment later.
      setTimeout(() => document.getElementById(DETAILS_ID)?.focus());
    },
    work(task) {
      const thread = board.openThreadOf(task.key);
      if (thread) navigate(threadPath(thread));
      else if (environment.isOwner) startTask(board, task);
    },
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    const busy = event.target instanceof Element && event.target.closest("input, textarea, .popover");
    if (busy || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || isDialogOpen())
      return;
    if (event.key === "c" && canAdd()) add();
    else if (event.key === "/") document.getElementById(SEARCH_ID)?.focus();
    else if (event.key === "Escape" && board.opened()) board.open(undefined);
    else if (event.key.startsWith("Arrow") && isFocusFree()) cursor.focus();
    else return;
    event.preventDefault();
  };
  window.addEventListener("keydown", onKeyDown);
  onCleanup(() => window.removeEventListener("keydown", onKeyDown));

  // The board has the keys whenever it is what the page shows.
  const isInFront = (): boolean => board.all().length > 0 && !board.opened();
  createEffect(
    on(createMemo(isInFront), (front) => front && !isDialogOpen() && queueMicrotask(cursor.focus)),
  );

  // How "New task" in the palette reaches this page from any other.
  const [request, setRequest] = useSearchParams<{ new: string }>();
  createEffect(() => {
    if (!request.new || !canAdd()) return;
    setRequest({ new: undefined }, { replace: true });
    add();
  });

  return (
    <div class="flex min-h-0 flex-1">
      <div class="flex min-w-0 flex-1 flex-col" inert={isNarrow() && board.opened() !== undefined}>
        <TitleBar title="Tasks" context={<EnvironmentPicker path="/tasks" />}>
          <Show when={canAdd()}>
            <Button title="New task (C)" onClick={() => add(isNarrow() ? cursor.status() : "todo")}>
              <Plus />
              New task
            </Button>
          </Show>
        </TitleBar>
        <Show when={board.all().length > 0} fallback={<NoTasks onAdd={() => add()} />}>
          <FilterBar onLeave={() => toFirstCard(board, cursor)} />
          <StatusTabs cursor={cursor} />
          <div class="flex min-h-0 flex-1 scroll-px-2 gap-2 overflow-x-auto px-0.5 md:px-2">
            <For each={STATUSES}>
              {(status) => (
                <Column status={status} cursor={cursor} actions={actions} onAdd={() => add(status)} />
              )}
            </For>
          </div>
          <p
            id="board-keys"
            class="flex h-8 flex-none items-center gap-4 overflow-hidden whitespace-nowrap px-4 text-muted-foreground text-xs pointer-coarse:h-2 pointer-coarse:opacity-0 max-md:h-2 max-md:opacity-0"
          >
            <For each={HINTS.filter(([, , ownerOnly]) => environment.isOwner || !ownerOnly)}>
              {([keys, action]) => (
                <span>
                  <kbd class="font-medium font-sans">{keys}</kbd> {action}
                </span>
              )}
            </For>
          </p>
        </Show>
      </div>
      <Show when={board.opened()}>{(key) => <TaskPanel taskKey={key()} />}</Show>
    </div>
  );
}

function toFirstCard({ columns }: Board, cursor: Cursor): void {
  const filled = STATUSES.find((status) => columns()[status].length > 0);
  if (filled && !cursor.task()) cursor.goTo(filled, 0);
  cursor.focus();
}

/** A narrow screen shows one column at a time. */
function StatusTabs(props: { cursor: Cursor }): JSX.Element {
  const board = useBoard();
  return (
    <div class="above-toasts flex flex-none gap-0.5 overflow-x-auto px-2 pb-1 md:hidden">
      <For each={STATUSES}>
        {(status) => (
          <Button
            variant="ghost-muted"
            class="group flex-auto px-2 aria-pressed:bg-accent aria-pressed:text-accent-foreground"
            aria-label={`${statusLabel(status)}: ${board.columns()[status].length}`}
            aria-pressed={props.cursor.status() === status}
            onClick={() => props.cursor.goTo(status, 0)}
          >
            <StatusMark status={status} />
            <span class="hidden font-medium group-aria-pressed:inline">{statusLabel(status)}</span>
            <span class="tabular-nums">{board.columns()[status].length.toLocaleString()}</span>
          </Button>
        )}
      </For>
    </div>
  );
}

function NoTasks(props: { onAdd(): void }): JSX.Element {
  const { environment, tasks } = useBoard();
  return (
    <Switch>
      <Match when={!tasks.fresh() && environment.isAway()}>
        <EmptyState
          icon={WifiOff}
          title="Trestle is offline"
          description="The board loads once it is back."
        />
      </Match>
      <Match when={!tasks.fresh()}>
        <Loading label="Loading the tasks…" />
      </Match>
      <Match when={!environment.isOwner}>
        <EmptyState icon={SquareKanban} title="No tasks to show" />
      </Match>
      <Match when={true}>
        <EmptyState
          icon={SquareKanban}
          title="No tasks yet"
          description="Write down what needs doing, then start an agent on it. The task moves across the board as the agent works."
        >
          <Show
            when={environment.projects.rows().length > 0}
            fallback={
              <Button variant="default" onClick={() => openAddProject(environment)}>
                Add a project first
              </Button>
            }
          >
            <Button variant="default" onClick={props.onAdd}>
              Add a task
            </Button>
          </Show>
        </EmptyState>
      </Match>
    </Switch>
  );
}

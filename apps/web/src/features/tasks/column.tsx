import type { TaskStatus } from "@trestle/protocol/task-status";
import Plus from "lucide-solid/icons/plus";
import { createMemo, createSignal, type JSX, onMount, Show } from "solid-js";
import { Virtualizer, type VirtualizerHandle } from "virtua/solid";
import { IconButton } from "../../ui/button.tsx";
import { type CardActions, handleBoardKey } from "./board-keys.ts";
import { useBoard } from "./board-state.ts";
import { CardContent } from "./card.tsx";
import type { Cursor } from "./cursor.ts";
import { StatusMark, statusLabel } from "./marks.tsx";
import { moveTask } from "./task-actions.ts";

const [dragged, setDragged] = createSignal<string>();

const cardId = (key: string): string => `task-${key}`;

interface ColumnProps {
  status: TaskStatus;
  cursor: Cursor;
  actions: CardActions;
  onAdd(): void;
}

export function Column(props: ColumnProps): JSX.Element {
  const board = useBoard();
  const { status, cursor } = props;
  const { isOwner } = board.environment;
  let element: HTMLDivElement | undefined;
  let list: VirtualizerHandle | undefined;
  onMount(() => element && list && cursor.register(status, { element, list }));

  const keys = createMemo(() => board.columns()[status]);
  const isCurrent = (): boolean => cursor.status() === status;
  /** The gap that a dragged card would drop into. */
  const [gap, setGap] = createSignal<number>();

  const gapAt = ({ clientY }: DragEvent): number => {
    if (!element || !list || keys().length === 0) return 0;
    const offset = clientY - element.getBoundingClientRect().top + list.scrollOffset;
    const index = list.findItemIndex(offset);
    return offset > list.getItemOffset(index) + list.getItemSize(index) / 2 ? index + 1 : index;
  };
  const hover = (event: DragEvent): void => {
    if (!dragged()) return;
    event.preventDefault();
    setGap(gapAt(event));
  };
  const drop = (event: DragEvent): void => {
    event.preventDefault();
    const task = board.tasks.find(dragged() ?? "");
    setGap();
    // A card that changes column is drawn anew, and its old element never hears the drag end.
    setDragged();
    if (!task) return;
    const before = keys()[gapAt(event)] ?? null;
    if (before !== task.key) moveTask(board, task, status, before);
    cursor.follow(task.key);
    cursor.focus();
  };

  return (
    <section
      aria-label={statusLabel(status)}
      class="flex min-w-56 flex-1 basis-0 flex-col md:rounded-lg md:bg-sidebar"
      classList={{ "max-md:hidden": !isCurrent(), "ring-1 ring-ring/50 ring-inset": gap() !== undefined }}
      onDragEnter={hover}
      onDragOver={hover}
      onDragLeave={({ currentTarget, relatedTarget }) =>
        (relatedTarget instanceof Node && currentTarget.contains(relatedTarget)) || setGap()
      }
      onDrop={drop}
    >
      <header class="flex h-9 flex-none items-center gap-2 pr-1.5 pl-3 max-md:hidden">
        <StatusMark status={status} />
        <h2 class="font-medium">{statusLabel(status)}</h2>
        <span class="flex-1 text-muted-foreground tabular-nums">{keys().length.toLocaleString()}</span>
        <Show when={isOwner}>
          <IconButton
            icon={Plus}
            size="icon-sm"
            label={`Add to ${statusLabel(status)}`}
            tabIndex={-1}
            onClick={props.onAdd}
          />
        </Show>
      </header>
      <div
        ref={element}
        role="listbox"
        aria-label={statusLabel(status)}
        aria-describedby="board-keys"
        aria-activedescendant={isCurrent() && cursor.task() ? cardId(cursor.task()?.key ?? "") : undefined}
        tabIndex={isCurrent() ? 0 : -1}
        class="group/column min-h-0 flex-1 overflow-y-auto rounded-lg px-1.5 pb-1"
        classList={{ "outline-none": keys().length > 0 }}
        onFocus={() => isCurrent() || cursor.goTo(status, list?.findItemIndex(list.scrollOffset + 1) ?? 0)}
        onKeyDown={(event) => handleBoardKey(event, board, cursor, props.actions) && event.preventDefault()}
      >
        <Virtualizer
          ref={(handle) => {
            list = handle;
          }}
          data={keys()}
          keepMounted={isCurrent() && cursor.index() >= 0 ? [cursor.index()] : []}
        >
          {(key, index) => (
            <Show when={board.tasks.find(key)}>
              {(task) => (
                <div class="relative py-0.75">
                  <Show
                    when={gap() === index() || (gap() === keys().length && index() === keys().length - 1)}
                  >
                    <div
                      class={`absolute inset-x-1 h-0.5 rounded-full bg-ring ${gap() === index() ? "top-0" : "bottom-0"}`}
                    />
                  </Show>
                  {/* biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the column keeps the focus, and takes the keys */}
                  <div
                    id={cardId(key)}
                    role="option"
                    aria-selected={cursor.isAt(key)}
                    aria-posinset={index() + 1}
                    aria-setsize={keys().length}
                    draggable={isOwner}
                    class="flex cursor-default select-none flex-col gap-1 rounded-md border bg-card px-2.5 py-2 -outline-offset-1 outline-ring hover:border-input group-focus-visible/column:aria-selected:outline-2"
                    classList={{ "opacity-40": dragged() === key, "border-ring!": board.opened() === key }}
                    onClick={() => {
                      cursor.follow(key);
                      board.open(key);
                    }}
                    onDragStart={(event) => {
                      event.dataTransfer?.setData("text/plain", key);
                      setDragged(key);
                      // The cursor's card stays mounted, however far its column scrolls during the drag.
                      cursor.follow(key);
                    }}
                    onDragEnd={() => setDragged()}
                  >
                    <CardContent task={task()} />
                  </div>
                </div>
              )}
            </Show>
          )}
        </Virtualizer>
        <Show when={keys().length === 0}>
          <p class="p-6 text-center text-muted-foreground md:hidden">No tasks here.</p>
        </Show>
      </div>
    </section>
  );
}

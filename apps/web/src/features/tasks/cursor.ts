import type { TaskSummary } from "@trestle/protocol/task";
import type { TaskStatus } from "@trestle/protocol/task-status";
import { type Accessor, createEffect, createSelector, createSignal, on } from "solid-js";
import type { VirtualizerHandle } from "virtua/solid";
import type { Board } from "./board-state.ts";

interface ColumnHandle {
  element: HTMLElement;
  list: VirtualizerHandle;
}

/** Where the keyboard is on the board. A column holds the focus, since its cards come and go as it scrolls. */
export interface Cursor {
  /** On a narrow screen, the only column that shows. */
  status: Accessor<TaskStatus>;
  index: Accessor<number>;
  task: Accessor<TaskSummary | undefined>;
  isAt(key: string): boolean;
  /** Goes to a place, or the nearest one that has a card. */
  goTo(status: TaskStatus, index: number): void;
  /** Goes to a task, and scrolls to it. */
  follow(key: string): void;
  focus(): void;
  register(status: TaskStatus, column: ColumnHandle): void;
}

export function createCursor(board: Board): Cursor {
  const columns = new Map<TaskStatus, ColumnHandle>();
  const [place, setPlace] = createSignal<{ status: TaskStatus; index: number; key?: string }>({
    status: "todo",
    index: 0,
  });
  const status = (): TaskStatus => place().status;
  // It stays with its card while others come and go, and takes the next one when its own has left.
  const index = (): number => {
    const keys = board.columns()[status()];
    const found = keys.indexOf(place().key ?? "");
    return found === -1 ? Math.min(place().index, keys.length - 1) : found;
  };
  const key = (): string | undefined => board.columns()[status()][index()];

  const goTo = (to: TaskStatus, wanted: number): void => {
    const keys = board.columns()[to];
    const at = Math.max(0, Math.min(wanted, keys.length - 1));
    setPlace({ status: to, index: at, key: keys[at] });
    if (keys.length > 0) columns.get(to)?.list.scrollToIndex(at, { align: "nearest" });
    columns.get(to)?.element.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
  const follow = (wanted: string): void => {
    const task = board.tasks.find(wanted);
    const at = task ? board.columns()[board.statusOf(task)].indexOf(wanted) : -1;
    if (task && at !== -1) goTo(board.statusOf(task), at);
  };
  // Later, because columns that appear with this change have yet to register.
  createEffect(
    on([board.opened, board.tasks.fresh], ([opened]) => queueMicrotask(() => follow(opened ?? ""))),
  );

  return {
    status,
    index,
    task: () => board.tasks.find(key() ?? ""),
    isAt: createSelector(key),
    goTo,
    follow,
    focus: () => columns.get(status())?.element.focus(),
    register: (columnStatus, column) => void columns.set(columnStatus, column),
  };
}

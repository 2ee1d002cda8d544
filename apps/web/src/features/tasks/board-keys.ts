import type { TaskSummary } from "@trestle/protocol/task";
import type { Board } from "./board-state.ts";
import type { Cursor } from "./cursor.ts";
import { STATUSES } from "./marks.tsx";
import { deleteTask, moveTask } from "./task-actions.ts";

const PAGE_CARDS = 8;

const ACROSS: Record<string, number> = { arrowleft: -1, h: -1, arrowright: 1, l: 1 };
const DOWN: Record<string, number> = {
  arrowup: -1,
  k: -1,
  arrowdown: 1,
  j: 1,
  pageup: -PAGE_CARDS,
  pagedown: PAGE_CARDS,
  home: Number.NEGATIVE_INFINITY,
  end: Number.POSITIVE_INFINITY,
};

export interface CardActions {
  open(task: TaskSummary): void;
  work(task: TaskSummary): void;
}

/** The keys of a column that has the focus. Returns whether the key was one of them. */
export function handleBoardKey(
  event: KeyboardEvent,
  board: Board,
  cursor: Cursor,
  actions: CardActions,
): boolean {
  if (event.ctrlKey || event.metaKey || event.altKey) return false;
  const key = event.key.toLowerCase();
  const { isOwner } = board.environment;
  const task = cursor.task();

  if (key in ACROSS || key in DOWN) {
    const status = STATUSES[STATUSES.indexOf(cursor.status()) + (ACROSS[key] ?? 0)] ?? cursor.status();
    const index = cursor.index() + (DOWN[key] ?? 0);
    if (!event.shiftKey) cursor.goTo(status, index);
    else if (task && isOwner) {
      if (key in ACROSS) moveTask(board, task, status);
      else reorder(board, task, cursor.index(), index);
      cursor.follow(task.key);
    }
    cursor.focus();
    const reached = cursor.task();
    if (board.opened() && reached) board.open(reached.key, { replace: true });
    return true;
  }

  if (!task) return false;
  if (key === "enter" || key === " ") actions.open(task);
  else if (key === "s") actions.work(task);
  else if (isOwner && /^[0-5]$/.test(key)) void board.edit(task.key, { priority: Number(key) });
  else if (isOwner && (key === "delete" || key === "backspace")) deleteTask(board, task);
  else return false;
  return true;
}

function reorder(board: Board, task: TaskSummary, from: number, wanted: number): void {
  const status = board.statusOf(task);
  const others = board.columns()[status].filter((key) => key !== task.key);
  const to = Math.max(0, Math.min(wanted, others.length));
  if (to !== from) moveTask(board, task, status, others[to] ?? null);
}

import { isAtWork } from "@trestle/protocol/activity";
import type { TaskSummary, TaskUndo } from "@trestle/protocol/task";
import type { TaskStatus } from "@trestle/protocol/task-status";
import { attempt, toast } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import type { Board } from "./board-state.ts";

const confirmDialog = () => import("../../ui/confirm-dialog.tsx");

/** Done archives the task's thread, so that is asked first while it works, and can be undone afterwards. */
export function moveTask(board: Board, task: TaskSummary, status: TaskStatus, before?: string | null): void {
  const { key } = task;
  const from = board.statusOf(task);
  if (status === from && before === undefined) return;
  const thread = status === "done" && from !== "done" ? board.openThreadOf(key) : undefined;
  const move = async (): Promise<void> => {
    const undo = await board.move(key, status, before);
    if (undo) offerUndo(board, undo);
  };
  if (!thread || !isAtWork(thread)) void move();
  else {
    openDialog(confirmDialog, {
      title: `Complete ${key}?`,
      text: "Its agent is still at work. Completing the task stops the agent and archives its thread.",
      submitLabel: "Stop and complete",
      onConfirm: move,
    });
  }
}

/** Only when more has changed than the card that was moved. */
function offerUndo({ environment }: Board, undo: TaskUndo): void {
  const keys = undo.moves.map(({ key }) => key);
  const threads = undo.threadIds.length;
  if (keys.length < 2 && threads === 0) return;
  const archived = threads === 1 ? "The thread is archived, and its" : "The threads are archived, and their";
  toast({
    title: `${new Intl.ListFormat("en").format(keys)} ${keys.length === 1 ? "is" : "are"} done`,
    description: threads > 0 ? `${archived} work is kept.` : undefined,
    action: {
      label: "Undo",
      run: () => attempt("Could not undo", () => environment.api.tasks.undo.mutate(undo)),
    },
  });
}

export function deleteTask(board: Board, { key, title }: TaskSummary): void {
  openDialog(confirmDialog, {
    title: `Delete ${key}?`,
    text: `"${title}" is deleted for good. Its subtasks and threads are kept.`,
    submitLabel: "Delete",
    destructive: true,
    onConfirm: async () => {
      await board.environment.api.tasks.remove.mutate({ key });
      if (board.opened() === key) board.open(undefined);
    },
  });
}

export function startTask(board: Board, task: TaskSummary): void {
  const blockers = (): string[] => board.blockersOf(board.tasks.find(task.key) ?? task);
  openDialog(() => import("./start-dialog.tsx"), { taskKey: task.key, blockers });
}

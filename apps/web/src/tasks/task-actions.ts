import type { TaskStatus, TaskSummary } from "@trestle/protocol/task";
import { restoreThread } from "../threads/thread-actions.ts";
import { isInTurn } from "../threads/thread-state.tsx";
import { openDialog } from "../ui/dialog-host.tsx";
import { toast } from "../ui/toasts.tsx";
import type { Board } from "./board-state.ts";

const confirmDialog = () => import("../ui/confirm-dialog.tsx");

/** Done archives the task's thread, so that is asked first while it works, and can be undone afterwards. */
export function moveTask(board: Board, task: TaskSummary, status: TaskStatus, before?: string | null): void {
  const { key } = task;
  const from = board.statusOf(task);
  if (status === from && before === undefined) return;
  const thread = status === "done" && from !== "done" ? board.openThreadOf(key) : undefined;
  const move = async (): Promise<void> => {
    if (!(await board.move(key, status, before)) || !thread) return;
    const undo = async (): Promise<void> => {
      if (await restoreThread(board.environment, thread.id)) await board.move(key, from);
    };
    toast({
      title: `${key} is done`,
      description: "Its thread is archived, and its work is kept.",
      action: { label: "Undo", run: undo },
    });
  };
  if (!thread || !isInTurn(thread)) void move();
  else {
    openDialog(confirmDialog, {
      title: `Complete ${key}?`,
      text: "Its agent is still at work. Completing the task stops the agent and archives its thread.",
      submitLabel: "Stop and complete",
      onConfirm: move,
    });
  }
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
  openDialog(() => import("./start-dialog.tsx"), { taskKey: task.key, blockers: board.blockersOf(task) });
}

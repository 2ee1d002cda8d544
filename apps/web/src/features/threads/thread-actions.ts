import type { Thread } from "@trestle/protocol/thread";
import AlarmClock from "lucide-solid/icons/alarm-clock";
import Archive from "lucide-solid/icons/archive";
import ArchiveRestore from "lucide-solid/icons/archive-arrow-up";
import Pencil from "lucide-solid/icons/pencil";
import Pin from "lucide-solid/icons/pin";
import Share from "lucide-solid/icons/share-2";
import Trash from "lucide-solid/icons/trash";
import type { Environment } from "../../client/environment.ts";
import { count } from "../../ui/format.ts";
import type { MenuAction } from "../../ui/menu.tsx";
import { attempt, toast } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { isOpenThread, isSnoozed } from "../../workbench/thread-state.tsx";

export interface ThreadAction extends MenuAction {
  id: "pin" | "snooze" | "rename" | "share" | "archive" | "restore" | "destroy";
}

export function restoreThread({ api }: Environment, threadId: string): Promise<boolean> {
  return attempt("Could not restore the thread", () => api.threads.restore.mutate({ threadId }));
}

/** Asks first, if archiving may complete the thread's task. */
export function askToArchive(environment: Environment, thread: Thread): Promise<boolean> {
  const onArchive = (complete: boolean): Promise<void> => archiveThread(environment, thread, complete);
  return attempt("Could not archive the thread", async () => {
    const mayMove = thread.taskKey !== null && environment.state() !== "offline";
    const completion = mayMove && (await environment.api.tasks.completion.query({ threadId: thread.id }));
    if (completion) openDialog(() => import("../tasks/archive-dialog.tsx"), { completion, onArchive });
    else await onArchive(false);
  });
}

async function archiveThread(
  environment: Environment,
  { id: threadId, title, worktree }: Thread,
  completeTask: boolean,
): Promise<void> {
  const { api } = environment;
  await api.threads.archive.mutate({ threadId });
  const completed = completeTask && (await api.tasks.complete.mutate({ threadId }));
  const undo = (): Promise<boolean> =>
    completed
      ? attempt("Could not undo", () =>
          api.tasks.undo.mutate({ ...completed, threadIds: [threadId, ...completed.threadIds] }),
        )
      : restoreThread(environment, threadId);
  const work = await api.threads.workAtRisk.query({ threadId }).catch(() => null);
  const kinds = { commit: work?.commits, "edited file": work?.edited, "untracked file": work?.untracked };
  const kept = Object.entries(kinds).flatMap(([noun, sample]) =>
    sample?.total ? count(sample.total, noun) : [],
  );
  const withWork = kept.length > 0 ? `, with ${new Intl.ListFormat("en").format(kept)}` : "";
  toast({
    title: `Archived "${title}"`,
    description: worktree ? `Its worktree is kept${withWork}.` : undefined,
    action: { label: "Undo", run: undo },
  });
}

function markActions(environment: Environment, thread: Thread): ThreadAction[] {
  const mark = (marks: { pinned?: boolean; snoozedUntil?: null }) => () =>
    attempt("Could not change the thread", () =>
      environment.api.threads.mark.mutate({ threadId: thread.id, ...marks }),
    );
  return [
    { id: "pin", label: thread.pinned ? "Unpin" : "Pin", icon: Pin, run: mark({ pinned: !thread.pinned }) },
    isSnoozed(thread)
      ? { id: "snooze", label: "Wake", icon: AlarmClock, run: mark({ snoozedUntil: null }) }
      : {
          id: "snooze",
          label: "Snooze…",
          icon: AlarmClock,
          run: () => openDialog(() => import("./snooze-dialog.tsx"), { thread }, environment),
        },
  ];
}

/** What the owner can do to a thread as it is now. Menus and the palette both show these. */
export function threadActions(environment: Environment, thread: Thread): ThreadAction[] {
  const threadId = thread.id;
  const rename = (): void =>
    openDialog(() => import("../../ui/rename-dialog.tsx"), {
      title: "Rename thread",
      name: environment.drafts.about("thread", threadId).field("title", () => thread.title),
      onRename: (title) => environment.api.threads.rename.mutate({ threadId, title }),
    });
  const destroy = (): void =>
    openDialog(() => import("./destroy-dialog.tsx"), { thread: { ...thread } }, environment);
  const actions: ThreadAction[] = [
    ...(isOpenThread(thread) ? markActions(environment, thread) : []),
    { id: "rename", label: "Rename…", icon: Pencil, run: rename },
    {
      id: "share",
      label: "Share…",
      icon: Share,
      run: () => openDialog(() => import("../access/share-dialog.tsx"), { thread }, environment),
    },
    isOpenThread(thread)
      ? { id: "archive", label: "Archive", icon: Archive, run: () => askToArchive(environment, thread) }
      : {
          id: "restore",
          label: "Restore",
          icon: ArchiveRestore,
          run: () => restoreThread(environment, threadId),
        },
  ];
  if (thread.status !== "destroyed")
    actions.push({ id: "destroy", label: "Destroy…", icon: Trash, destructive: true, run: destroy });
  return actions;
}

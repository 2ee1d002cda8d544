import { isAtWork } from "@trestle/protocol/activity";
import FilePlus from "lucide-solid/icons/file-plus";
import FolderPlus from "lucide-solid/icons/folder-plus";
import Pencil from "lucide-solid/icons/pencil";
import Trash from "lucide-solid/icons/trash";
import { useEnvironment } from "../../client/context.ts";
import type { MenuAction } from "../../ui/menu.tsx";
import { attempt, toast } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import type { FileTabs } from "./file-tabs.ts";
import { isAtOrBelow } from "./unsaved.ts";

/** What an owner can do to the thread's files. A guest gets no actions. */
export interface FileActions {
  /** `folder` is empty for the thread's own. */
  within(folder: string): MenuAction[];
  on(path: string, isFolder: boolean): MenuAction[];
  /** Closes a tab, after asking if it has an unsaved edit. */
  closeTab(path: string): void;
}

/** `onChange` is given the path that is new, if there is one. */
export function createFileActions(tabs: FileTabs, onChange: (made?: string) => void): FileActions {
  const { api, drafts, isOwner } = useEnvironment();
  const { thread } = useThread();
  const threadId = thread.id;
  const askForPath = (
    title: string,
    submitLabel: string,
    start: string,
    onSubmit: (path: string) => Promise<void>,
  ): void =>
    openDialog(() => import("./path-dialog.tsx"), {
      title,
      submitLabel,
      onSubmit,
      path: drafts.about("thread", threadId, "paths", title).field(start, start),
    });

  const create = (folder: string, kind: "file" | "folder") => (): void =>
    askForPath(`New ${kind}`, "Create", folder && `${folder}/`, async (wanted) => {
      if (kind === "file" && wanted.endsWith("/")) throw new Error("Add the file's name after the folder.");
      const path = await api.files.create.mutate({ threadId, path: wanted, kind });
      onChange(path);
      // Once the dialog has given the focus back.
      if (kind === "file") setTimeout(() => tabs.open(path, 1));
    });
  const rename = (path: string): void =>
    askForPath("Rename or move", "Rename", path, async (wanted) => {
      if (wanted !== path && tabs.unsaved.paths().some((each) => isAtOrBelow(each, wanted)))
        throw new Error(`You have an unsaved edit of ${wanted}. Save or discard it first.`);
      const to = await api.files.rename.mutate({ threadId, path, to: wanted });
      tabs.move(path, to);
      onChange(to);
    });
  const remove = (path: string, isFolder: boolean): void =>
    openDialog(() => import("../../ui/confirm-dialog.tsx"), {
      title: `Delete ${path}${isFolder ? " and all that is in it" : ""}?`,
      text: "In a git repository you can undo this, except for very large files and the folders that a build makes.",
      submitLabel: "Delete",
      destructive: true,
      async onConfirm() {
        const turn = await api.files.remove.mutate({ threadId, path });
        tabs.close(path);
        onChange();
        if (turn === null) return;
        const run = (): unknown =>
          attempt("Could not undo", () =>
            api.review.undo.mutate({ threadId, turn }).then(() => onChange(path)),
          );
        const later =
          "Once the agent has finished, you can undo this in Changes, where it is listed with the turns.";
        toast({
          title: `Deleted ${path}`,
          ...(isAtWork(thread) ? { description: later } : { action: { label: "Undo", run } }),
        });
      },
    });

  const within = (folder: string): MenuAction[] =>
    isOwner
      ? [
          { label: "New file…", icon: FilePlus, run: create(folder, "file") },
          { label: "New folder…", icon: FolderPlus, run: create(folder, "folder") },
        ]
      : [];
  return {
    within,
    on: (path, isFolder) =>
      isOwner
        ? [
            ...(isFolder ? within(path) : []),
            { label: "Rename…", icon: Pencil, run: () => rename(path) },
            { label: "Delete…", icon: Trash, destructive: true, run: () => remove(path, isFolder) },
          ]
        : [],
    closeTab(path) {
      if (!isOwner || !tabs.unsaved.get(path)) return tabs.close(path);
      openDialog(() => import("../../ui/confirm-dialog.tsx"), {
        title: `Discard your edit of ${path}?`,
        text: "It has not been saved. The file stays as it is on disk.",
        submitLabel: "Discard",
        destructive: true,
        onConfirm: async () => [tabs.unsaved.discard(path), tabs.close(path)],
      });
    },
  };
}

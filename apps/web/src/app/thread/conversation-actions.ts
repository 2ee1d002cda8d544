import Bot from "lucide-solid/icons/bot";
import Download from "lucide-solid/icons/download";
import GitBranch from "lucide-solid/icons/git-branch";
import GitFork from "lucide-solid/icons/git-fork";
import Search from "lucide-solid/icons/search";
import Server from "lucide-solid/icons/server";
import type { Accessor } from "solid-js";
import { ownedEnvironments } from "../../client/environments.ts";
import type { MenuAction } from "../../ui/menu.tsx";
import { findCommand, registerCommands, runCommand } from "../../workbench/command-registry.ts";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { useNewThread } from "../../workbench/new-thread.ts";
import { useThread } from "../../workbench/thread-context.ts";

/** What the owner can do with the conversation on screen. It also offers these to the palette. */
export function createConversationActions(): Accessor<MenuAction[]> {
  const { thread } = useThread();
  const newThread = useNewThread();
  const actions = (): (MenuAction & { id: string })[] => {
    const { kind, status, worktree, projectId, branch } = thread;
    const isSingle = thread.repositories.length === 0;
    const hasFiles = status !== "destroyed" && !thread.freed && isSingle;
    return [
      kind === "acp" &&
        hasFiles && {
          id: "thread.fork",
          label: "Fork thread…",
          icon: GitFork,
          run: () => openDialog(() => import("../../features/history/fork-dialog.tsx"), { thread }),
        },
      worktree &&
        isSingle &&
        status !== "destroyed" && {
          id: "thread.stack",
          label: "New thread from this one",
          icon: GitBranch,
          run: () => newThread(projectId, branch ?? undefined),
        },
      kind === "acp" &&
        status === "active" && {
          id: "thread.handOn",
          label: "Go on with another agent…",
          icon: Bot,
          run: () => openDialog(() => import("../../features/history/hand-on-dialog.tsx"), { thread }),
        },
      kind === "acp" &&
        status === "active" &&
        isSingle &&
        ownedEnvironments().length > 1 && {
          id: "thread.move",
          label: "Move to another machine…",
          icon: Server,
          run: () => openDialog(() => import("../../features/machines/move-dialog.tsx"), { thread }),
        },
      {
        id: "thread.export",
        label: "Export thread…",
        icon: Download,
        run: () => openDialog(() => import("../../features/history/export-dialog.tsx"), { thread }),
      },
    ].filter((action) => action !== false);
  };
  registerCommands(() => actions().map(({ label: title, ...command }) => ({ ...command, title })));
  const find = {
    label: "Find in this thread",
    icon: Search,
    run: () => runCommand(findCommand("thread.find")),
  };
  return () => [...(findCommand("thread.find") ? [find] : []), ...actions()];
}

import { useNavigate } from "@solidjs/router";
import Bookmark from "lucide-solid/icons/bookmark";
import FolderPlus from "lucide-solid/icons/folder-plus";
import House from "lucide-solid/icons/house";
import Import from "lucide-solid/icons/import";
import PanelLeft from "lucide-solid/icons/panel-left";
import Settings from "lucide-solid/icons/settings";
import SquareKanban from "lucide-solid/icons/square-kanban";
import SquarePen from "lucide-solid/icons/square-pen";
import SunMoon from "lucide-solid/icons/sun-moon";
import type { Accessor } from "solid-js";
import type { Environment } from "../client/environment.ts";
import { environments, hasSeveral, ownedEnvironments } from "../client/environments.ts";
import { watchAttention } from "../features/attention/attention.ts";
import { openPalette } from "../features/palette/open-palette.ts";
import { openAddProject, openImport } from "../features/projects/project-actions.ts";
import { OWNER_PAGES } from "../features/sidebar/page-links.tsx";
import { threadsInSidebarOrder } from "../features/sidebar/rows.ts";
import { TasksPage } from "../features/tasks/lazy-page.ts";
import { holdKeys } from "../ui/type-ahead.ts";
import { isDark, setAppearance } from "../workbench/appearance.ts";
import { type Command, registerCommands } from "../workbench/command-registry.ts";
import { openDialog } from "../workbench/dialog-host.tsx";
import { isOpen, setOpen } from "../workbench/layout.ts";
import { useNewThread } from "../workbench/new-thread.ts";
import { threadInAddress } from "../workbench/thread-scope.ts";
import { threadPath } from "../workbench/thread-state.tsx";
import { availableSections } from "./settings/sections.ts";

/** The commands that work on every page. */
export function registerAppCommands(pageEnvironment: Accessor<Environment>): void {
  const navigate = useNavigate();
  const newThread = useNewThread();

  const stepThread = (step: 1 | -1): void => {
    const threads = environments().flatMap(threadsInSidebarOrder);
    const index = threads.findIndex((thread) => thread.id === threadInAddress());
    const next = threads.at(index === -1 ? Math.min(step, 0) : (index + step) % threads.length);
    if (next) navigate(threadPath(next));
  };

  const ownerCommands: Command[] = [
    {
      id: "thread.new",
      title: "New thread",
      icon: SquarePen,
      run: () => newThread(pageEnvironment().threads.find(threadInAddress() ?? "")?.projectId),
    },
    ...OWNER_PAGES.map(({ id, label, path, icon }) => ({
      id: `${id}.open`,
      title: `Go to ${label.toLowerCase()}`,
      icon,
      run: () => navigate(path),
    })),
  ];

  const additions = (environment: Environment): Command[] => {
    const where = hasSeveral() ? ` in ${environment.name()}` : "";
    return [
      {
        id: "task.new",
        title: `New task${where}`,
        icon: SquareKanban,
        run: () => holdKeys(TasksPage.preload(), () => navigate("/tasks?new=1")),
      },
      {
        id: "project.add",
        title: `Add project${where}`,
        keywords: "folder repository",
        icon: FolderPlus,
        run: () => openAddProject(environment),
      },
      {
        id: "prompts.open",
        title: `Saved prompts${where}`,
        icon: Bookmark,
        run: () => openDialog(() => import("../features/prompts/prompts-dialog.tsx"), {}, environment),
      },
      ...environment.projects
        .rows()
        .filter(({ hidden }) => !hidden)
        .map((project) => ({
          id: `project.import.${project.id}`,
          title: `Import a conversation into ${project.name}`,
          keywords: "resume session",
          icon: Import,
          run: () => openImport(environment, project),
        })),
    ];
  };
  const openTasks: Command = {
    id: "tasks.open",
    title: "Go to tasks",
    keywords: "board",
    icon: SquareKanban,
    run: () => navigate("/tasks"),
  };

  watchAttention();
  registerCommands(() => [
    ...(ownedEnvironments().length > 0 ? ownerCommands : []),
    ...(pageEnvironment().isOwner ? additions(pageEnvironment()) : []),
    { id: "palette.open", title: "Open the command palette", run: openPalette },
    { id: "home.open", title: "Go home", icon: House, run: () => navigate("/") },
    ...(environments().some(({ isConfined }) => !isConfined) ? [openTasks] : []),
    { id: "thread.next", title: "Next thread", repeats: true, run: () => stepThread(1) },
    { id: "thread.previous", title: "Previous thread", repeats: true, run: () => stepThread(-1) },
    {
      id: "sidebar.toggle",
      title: "Toggle sidebar",
      icon: PanelLeft,
      run: () => setOpen("sidebar", !isOpen("sidebar")),
    },
    {
      id: "appearance.toggle",
      title: `Switch to ${isDark() ? "light" : "dark"} appearance`,
      keywords: "theme mode",
      icon: SunMoon,
      run: () => setAppearance(isDark() ? "light" : "dark"),
    },
    {
      id: "settings.open",
      title: "Settings",
      keywords: "preferences",
      icon: Settings,
      run: () => navigate("/settings"),
    },
    ...availableSections().map(({ id, label, icon }) => ({
      id: `settings.${id}`,
      title: `Settings: ${label}`,
      icon,
      run: () => navigate(`/settings/${id}`),
    })),
  ]);
}

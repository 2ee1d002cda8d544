import type { Project } from "@trestle/protocol/project";
import type { Grants } from "@trestle/protocol/sandbox";
import Box from "lucide-solid/icons/box";
import Eye from "lucide-solid/icons/eye";
import EyeOff from "lucide-solid/icons/eye-off";
import FolderInput from "lucide-solid/icons/folder-input";
import Import from "lucide-solid/icons/import";
import Pencil from "lucide-solid/icons/pencil";
import Trash from "lucide-solid/icons/trash";
import Wrench from "lucide-solid/icons/wrench";
import type { Environment } from "../../client/environment.ts";
import type { MenuAction } from "../../ui/menu.tsx";
import { attempt, toast } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";

export function openAddProject(environment: Environment): void {
  openDialog(() => import("./add-project-dialog.tsx"), {}, environment);
}

export function openMoveProject(environment: Environment, project: Project): void {
  openDialog(() => import("./move-project-dialog.tsx"), { project: { ...project } }, environment);
}

export function openImport(environment: Environment, project: Project): void {
  openDialog(() => import("../history/import-dialog.tsx"), { project: { ...project } }, environment);
}

export function openGrants(environment: Environment, project: Project, wanted?: Partial<Grants>): void {
  openDialog(() => import("./grants-dialog.tsx"), { project: { ...project }, wanted }, environment);
}

export function projectActions(environment: Environment, project: Project): MenuAction[] {
  const { api } = environment;
  const projectId = project.id;
  const setHidden = (hidden: boolean): Promise<boolean> =>
    attempt("Could not change the project", () => api.projects.update.mutate({ projectId, hidden }));
  const hide = async (): Promise<void> => {
    if (!(await setHidden(true))) return;
    const action = { label: "Undo", run: () => setHidden(false) };
    toast({ title: `${project.name} is hidden`, description: "Settings → Projects shows it again.", action });
  };
  const rename = (): void =>
    openDialog(() => import("../../ui/rename-dialog.tsx"), {
      title: "Rename project",
      name: environment.drafts.about("project", projectId).field("name", () => project.name),
      onRename: (name) => api.projects.update.mutate({ projectId, name }),
    });
  const remove = (): void =>
    openDialog(() => import("./remove-project-dialog.tsx"), { project: { ...project } }, environment);
  return [
    { label: "Rename…", icon: Pencil, run: rename },
    {
      label: "Set up and run…",
      icon: Wrench,
      run: () => openDialog(() => import("./recipe-dialog.tsx"), { project: { ...project } }, environment),
    },
    { label: "Sandbox…", icon: Box, run: () => openGrants(environment, project) },
    { label: "Import a conversation…", icon: Import, run: () => openImport(environment, project) },
    { label: "Its folder has moved…", icon: FolderInput, run: () => openMoveProject(environment, project) },
    project.hidden
      ? { label: "Show in sidebar", icon: Eye, run: () => setHidden(false) }
      : { label: "Hide", icon: EyeOff, run: hide },
    { label: "Remove…", icon: Trash, destructive: true, run: remove },
  ];
}

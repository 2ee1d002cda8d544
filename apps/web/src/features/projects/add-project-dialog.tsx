import type { Project } from "@trestle/protocol/project";
import type { JSX } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { useNewThread } from "../../workbench/new-thread.ts";
import { FolderField } from "./folder-field.tsx";

export default function AddProjectDialog(props: { onAdded?(project: Project): void }): JSX.Element {
  const { api, drafts, projects, name: machine } = useEnvironment();
  const newThread = useNewThread();
  const path = drafts.about("project", "new").field("path", "~/");
  const add = async (): Promise<void> => {
    const project = await api.projects.add.mutate({ path: path.get().trim() });
    projects.include(project);
    if (props.onAdded) props.onAdded(project);
    else newThread(project.id);
  };
  return (
    <FormDialog
      title="Add a project"
      class="max-w-lg"
      submitLabel="Add this folder"
      disabled={path.get().trim() === ""}
      drafts={path}
      onSubmit={add}
    >
      <p class="text-muted-foreground">Choose a folder on {machine()}, usually a git repository.</p>
      <FolderField field={path} />
    </FormDialog>
  );
}

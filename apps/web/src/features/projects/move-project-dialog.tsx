import type { Project } from "@trestle/protocol/project";
import type { JSX } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { FolderField } from "./folder-field.tsx";

export default function MoveProjectDialog(props: { project: Project }): JSX.Element {
  const { api, drafts } = useEnvironment();
  const { id: projectId, name } = props.project;
  const path = drafts.about("project", projectId, "move").field("path", "~/");
  const move = (): Promise<Project> => api.projects.move.mutate({ projectId, path: path.get().trim() });
  return (
    <FormDialog
      title={`Where is ${name} now?`}
      class="max-w-lg"
      submitLabel="Use this folder"
      drafts={path}
      onSubmit={move}
    >
      <p class="text-muted-foreground">
        Its threads are kept, and their worktrees are repaired. No file is moved.
      </p>
      <FolderField field={path} />
    </FormDialog>
  );
}

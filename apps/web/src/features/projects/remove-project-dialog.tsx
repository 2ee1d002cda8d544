import type { Project } from "@trestle/protocol/project";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { count } from "../../ui/format.ts";
import { isOpenThread } from "../../workbench/thread-state.tsx";

export default function RemoveProjectDialog(props: { project: Project }): JSX.Element {
  const { api, threads } = useEnvironment();
  const open = threads
    .rows()
    .filter((thread) => thread.projectId === props.project.id && isOpenThread(thread)).length;
  return (
    <FormDialog
      title={`Remove ${props.project.name}?`}
      submitLabel="Remove"
      destructive
      onSubmit={() => api.projects.remove.mutate({ projectId: props.project.id })}
    >
      <p class="text-muted-foreground">
        <Show when={open > 0}>Its {count(open, "open thread")} will be stopped and archived. </Show>
        No file, branch or worktree is deleted, and adding the folder again brings its threads back.
      </p>
    </FormDialog>
  );
}

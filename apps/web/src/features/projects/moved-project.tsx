import type { Project } from "@trestle/protocol/project";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { createQuery } from "../../client/query.tsx";
import { Button } from "../../ui/button.tsx";
import { openMoveProject } from "./project-actions.ts";

/** For a project whose folder is gone. */
export function MovedProject(props: { project: Project }): JSX.Element {
  const environment = useEnvironment();
  return (
    <div
      role="alert"
      class="flex flex-wrap items-center gap-2 rounded-lg border border-warning/50 bg-warning/8 p-2 text-foreground"
    >
      <p class="wrap-anywhere min-w-40 flex-1">The folder {props.project.path} is gone. Where did it go?</p>
      <Button onClick={() => openMoveProject(environment, props.project)}>Choose its new folder…</Button>
    </div>
  );
}

/** Stands below an error that a moved folder may be the cause of, and shows only if it is. */
export function MovedProjectOffer(props: { projectId: string }): JSX.Element {
  const { api, projects } = useEnvironment();
  const folder = createQuery(() => api.projects.branches.query({ projectId: props.projectId }));
  return (
    <Show when={folder.value()?.kind === "missing" && projects.find(props.projectId)}>
      {(project) => (
        <div class="p-2">
          <MovedProject project={project()} />
        </div>
      )}
    </Show>
  );
}

import type { Project } from "@trestle/protocol/project";
import { cloneProject } from "@trestle/protocol/transfers";
import type { JSX } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import type { Environment } from "../../client/environment.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { TextField } from "../../ui/text-field.tsx";
import { createTransfer, usualClonePath } from "./carriage.tsx";

interface Props {
  project: Project;
  to: Environment;
  onCloned(project: Project): void;
}

export default function CloneDialog({ project, to, onCloned }: Props): JSX.Element {
  const from = useEnvironment();
  const form = from.drafts.about("project", project.id, "clone");
  const path = form.field("path", usualClonePath(project.path));
  const { run, Progress } = createTransfer();
  const clone = async (): Promise<void> => {
    const cloned = await run(from, to, (carriage) => cloneProject(carriage, project.id, path.get().trim()));
    to.projects.include(cloned);
    onCloned(cloned);
  };
  return (
    <FormDialog
      title={`Clone ${project.name} to ${to.name()}`}
      submitLabel="Clone"
      drafts={form}
      onSubmit={clone}
    >
      <p class="text-muted-foreground">
        Its branches and tags are copied straight from {from.name()}. Uncommitted and ignored files, and the
        branches of threads, stay here.
      </p>
      <TextField
        label={`New folder on ${to.name()}`}
        autofocus
        spellcheck={false}
        value={path.get()}
        onChange={path.set}
      />
      <Progress />
    </FormDialog>
  );
}

import type { Project } from "@trestle/protocol/project";
import { createSignal, For, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { createQuery } from "../../client/query.tsx";
import { Choice } from "../../ui/choice.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { useNewThread } from "../../workbench/new-thread.ts";
import { FolderField } from "./folder-field.tsx";

const START = "~/";

export default function AddProjectDialog(props: { onAdded?(project: Project): void }): JSX.Element {
  const { api, drafts, projects, name: machine } = useEnvironment();
  const newThread = useNewThread();
  const path = drafts.about("project", "new").field("path", START);
  const inside = createQuery(async () => {
    const typed = path.get().trim();
    // A home folder holds repositories too, and is where the field begins.
    return { typed, names: typed === START ? [] : await api.projects.repositoriesIn.query({ path: typed }) };
  });
  const offered = (): string[] =>
    (inside.value()?.typed === path.get().trim() && inside.value()?.names) || [];
  const [leftOut, setLeftOut] = createSignal<string[]>([]);
  const chosen = (): string[] => offered().filter((name) => !leftOut().includes(name));
  // Enter may come before the list does, and then the offer is made first.
  const add = async (): Promise<void> => {
    const isUnseen =
      inside.loading() &&
      path.get().trim() !== START &&
      (await api.projects.repositoriesIn.query({ path: path.get().trim() })).length > 0;
    if (isUnseen) throw new Error("This folder holds repositories. Choose those that belong to the project.");
    const repositories = chosen().length > 0 ? chosen() : undefined;
    const project = await api.projects.add.mutate({ path: path.get().trim(), repositories });
    projects.include(project);
    if (props.onAdded) props.onAdded(project);
    else newThread(project.id);
  };
  return (
    <FormDialog
      title="Add a project"
      class="max-w-lg"
      submitLabel={chosen().length > 1 ? `Add ${chosen().length} repositories as one` : "Add this folder"}
      disabled={path.get().trim() === ""}
      drafts={path}
      onSubmit={add}
    >
      <p class="text-muted-foreground">Choose a folder on {machine()}, usually a git repository.</p>
      <FolderField field={path} />
      <Show when={offered().length > 0}>
        <fieldset aria-label="Repositories">
          <p class="pb-1 text-muted-foreground">
            Each thread gets a worktree of every repository that you choose here.
          </p>
          <For each={offered()}>
            {(name) => (
              <Choice
                label={name}
                checked={chosen().includes(name)}
                onChange={(checked) =>
                  setLeftOut(checked ? leftOut().filter((each) => each !== name) : [...leftOut(), name])
                }
              />
            )}
          </For>
        </fieldset>
      </Show>
    </FormDialog>
  );
}

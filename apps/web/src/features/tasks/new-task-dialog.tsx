import { LIMITS } from "@trestle/protocol/limits";
import type { Task } from "@trestle/protocol/task";
import type { TaskStatus } from "@trestle/protocol/task-status";
import Folder from "lucide-solid/icons/folder";
import { createSignal, type JSX } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { Picker } from "../../ui/picker.tsx";
import { GrowingText, Tags } from "./fields.tsx";
import { PRIORITY_OPTIONS, STATUS_OPTIONS } from "./marks.tsx";

interface Props {
  status: TaskStatus;
  projectId: string | undefined;
  knownTags: string[];
  onCreated(task: Task): void;
}

const [lastProject, setLastProject] = createSignal("");

export default function NewTaskDialog(props: Props): JSX.Element {
  const { api, drafts, projects } = useEnvironment();
  const form = drafts.about("task", "new");
  const title = form.field("title", "");
  const description = form.field("description", "");
  const priority = form.field<number>("priority", 0);
  const tags = form.field<string[]>("tags", []);
  const project = form.field("project", props.projectId ?? lastProject());
  const [status, setStatus] = createSignal(props.status);
  const projectId = (): string =>
    (projects.find(project.get()) ?? projects.rows().find(({ hidden }) => !hidden) ?? projects.rows()[0])
      ?.id ?? "";

  const create = async (): Promise<void> => {
    const task = await api.tasks.create.mutate({
      title: title.get(),
      description: description.get(),
      priority: priority.get(),
      tags: tags.get(),
      projectId: projectId(),
      status: status(),
    });
    setLastProject(projectId());
    props.onCreated(task);
  };

  return (
    <FormDialog
      title="New task"
      class="max-w-xl"
      submitLabel="Add task"
      disabled={title.get().trim() === ""}
      drafts={form}
      onSubmit={create}
    >
      <input
        autofocus
        required
        aria-label="Title"
        placeholder="Title"
        autocomplete="off"
        maxLength={LIMITS.taskTitleCharacters}
        class="font-medium text-lg outline-none"
        value={title.get()}
        onInput={(event) => title.set(event.currentTarget.value)}
      />
      <GrowingText
        aria-label="Description"
        placeholder="Describe it as you would to the agent. Markdown works."
        class="min-h-20"
        value={description.get()}
        onInput={(event) => description.set(event.currentTarget.value)}
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) =>
          key === "Enter" && (ctrlKey || metaKey) && currentTarget.form?.requestSubmit()
        }
      />
      <div class="-mx-2 flex flex-wrap items-center gap-0.5">
        <Picker
          label="Project"
          icon={Folder}
          options={projects
            .rows()
            .filter(({ id, hidden }) => !hidden || id === projectId())
            .map(({ id, name, path }) => ({ id, label: name, description: path }))}
          value={projectId()}
          onChange={project.set}
        />
        <Picker label="Status" options={STATUS_OPTIONS} value={status()} onChange={setStatus} />
        <Picker
          label="Priority"
          options={PRIORITY_OPTIONS}
          value={String(priority.get())}
          onChange={(chosen) => priority.set(Number(chosen))}
        />
        <div class="flex min-w-36 flex-1">
          <Tags tags={tags.get()} typed={form.field("tag", "")} known={props.knownTags} onChange={tags.set} />
        </div>
      </div>
    </FormDialog>
  );
}

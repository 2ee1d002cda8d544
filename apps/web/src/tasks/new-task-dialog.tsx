import { LIMITS } from "@trestle/protocol/limits";
import type { Task, TaskStatus } from "@trestle/protocol/task";
import Folder from "lucide-solid/icons/folder";
import { createSignal, type JSX } from "solid-js";
import { createStore } from "solid-js/store";
import { useEnvironment } from "../environments/context.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Picker } from "../ui/picker.tsx";
import { GrowingText, Tags } from "./fields.tsx";
import { PRIORITY_OPTIONS, STATUS_OPTIONS } from "./marks.tsx";

interface Props {
  status: TaskStatus;
  projectId: string | undefined;
  knownTags: string[];
  onCreated(task: Task): void;
}

const blank = () => ({ title: "", description: "", priority: 0, tags: [] as string[] });

// Outside the dialog, so that a stray Escape loses nothing.
const [draft, setDraft] = createStore(blank());
const [lastProject, setLastProject] = createSignal("");

export default function NewTaskDialog(props: Props): JSX.Element {
  const { api, projects } = useEnvironment();
  const [status, setStatus] = createSignal(props.status);
  if (props.projectId) setLastProject(props.projectId);
  const projectId = (): string =>
    (projects.find(lastProject()) ?? projects.rows().find(({ hidden }) => !hidden) ?? projects.rows()[0])
      ?.id ?? "";

  const create = async (): Promise<void> => {
    const task = await api.tasks.create.mutate({ ...draft, projectId: projectId(), status: status() });
    setDraft(blank());
    props.onCreated(task);
  };

  return (
    <FormDialog
      title="New task"
      class="max-w-xl"
      submitLabel="Add task"
      disabled={draft.title.trim() === ""}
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
        value={draft.title}
        onInput={(event) => setDraft({ title: event.currentTarget.value })}
      />
      <GrowingText
        aria-label="Description"
        placeholder="Describe it as you would to the agent. Markdown works."
        class="min-h-20"
        value={draft.description}
        onInput={(event) => setDraft({ description: event.currentTarget.value })}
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
          onChange={setLastProject}
        />
        <Picker label="Status" options={STATUS_OPTIONS} value={status()} onChange={setStatus} />
        <Picker
          label="Priority"
          options={PRIORITY_OPTIONS}
          value={String(draft.priority)}
          onChange={(priority) => setDraft({ priority: Number(priority) })}
        />
        <div class="flex min-w-36 flex-1">
          <Tags tags={draft.tags} known={props.knownTags} onChange={(tags) => setDraft({ tags })} />
        </div>
      </div>
    </FormDialog>
  );
}

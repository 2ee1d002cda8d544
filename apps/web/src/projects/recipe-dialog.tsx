import type { Project } from "@trestle/protocol/project";
import { messageOf } from "@trestle/protocol/refusal";
import { RECIPE_FILE, type Recipe } from "@trestle/protocol/workspace";
import { createSignal, type JSX } from "solid-js";
import { createStore } from "solid-js/store";
import { useEnvironment } from "../environments/context.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { ErrorText } from "../ui/states.tsx";
import { TextArea } from "../ui/text-field.tsx";

interface Props {
  project: Project;
  /** Given when the user asked to run, and the project had no command for it. */
  onRun?(): Promise<unknown>;
}

export default function RecipeDialog(props: Props): JSX.Element {
  const { api } = useEnvironment();
  const projectId = props.project.id;
  const [form, setForm] = createStore({ setup: "", copy: "", run: "" });
  const [loaded, setLoaded] = createSignal(false);
  const [problem, setProblem] = createSignal<string>();
  const fill = ({ setup = "", copy, run = "" }: Recipe): void => {
    setForm({ setup, copy: copy.join("\n"), run });
    setLoaded(true);
  };
  api.workspace.recipe.query({ projectId }).then(fill, (error: unknown) => setProblem(messageOf(error)));

  const save = async (): Promise<void> => {
    const copy = form.copy.split("\n").filter((line) => line.trim() !== "");
    await api.workspace.saveRecipe.mutate({ projectId, recipe: { ...form, copy } });
    await props.onRun?.();
  };
  const field = (name: keyof typeof form) => ({
    class: "font-mono text-xs leading-5",
    spellcheck: false,
    readOnly: !loaded(),
    autofocus: name === (props.onRun ? "run" : "setup"),
    value: form[name],
    onChange: (value: string) => setForm(name, value),
  });

  return (
    <FormDialog
      title={`Set up and run ${props.project.name}`}
      class="max-w-lg"
      submitLabel={props.onRun ? "Save and run" : "Save"}
      disabled={!loaded() || (props.onRun && form.run.trim() === "")}
      onSubmit={save}
    >
      <p class="text-muted-foreground">
        Kept in the project's {RECIPE_FILE}, which you can commit. Saving allows these commands to run.
      </p>
      <ErrorText message={problem()} />
      <TextArea
        label="Setup command"
        placeholder="npm install"
        hint="Runs in a terminal in each new worktree."
        {...field("setup")}
      />
      <TextArea
        label="Files to copy"
        placeholder=".env"
        hint="Files that git ignores, copied from your checkout. One path or pattern a line."
        {...field("copy")}
      />
      <TextArea
        label="Run command"
        placeholder="npm run dev -- --port $TRESTLE_PORT"
        hint="What the Run button starts. Each thread has its own TRESTLE_PORT."
        {...field("run")}
      />
    </FormDialog>
  );
}

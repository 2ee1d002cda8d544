import type { Project } from "@trestle/protocol/project";
import { messageOf } from "@trestle/protocol/refusal";
import { RECIPE_FILE, type Recipe } from "@trestle/protocol/workspace";
import { createSignal, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Choice } from "../../ui/choice.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { DraftNote } from "../../ui/draft-note.tsx";
import { ErrorText } from "../../ui/states.tsx";
import { TextArea } from "../../ui/text-field.tsx";

interface Props {
  project: Project;
  /** Given when the user asked to run a command that the project does not have. */
  wanted?: { name: "run" | "check"; onSaved(): Promise<unknown> };
}

export default function RecipeDialog(props: Props): JSX.Element {
  const { api, drafts } = useEnvironment();
  const projectId = props.project.id;
  const [saved, setSaved] = createSignal<Recipe>();
  const [problem, setProblem] = createSignal<string>();
  api.workspace.recipe.query({ projectId }).then(setSaved, (error: unknown) => setProblem(messageOf(error)));
  const form = drafts.about("project", projectId, "recipe");
  const fields = {
    setup: form.field("setup", () => saved()?.setup ?? ""),
    copy: form.field("copy", () => saved()?.copy.join("\n") ?? ""),
    run: form.field("run", () => saved()?.run ?? ""),
    check: form.field("check", () => saved()?.check ?? ""),
  };

  const checksTurns = form.field<boolean>("checksTurns", () => props.project.checksTurns);

  const save = async (): Promise<void> => {
    const copy = fields.copy
      .get()
      .split("\n")
      .filter((line) => line.trim() !== "");
    const recipe = { setup: fields.setup.get(), copy, run: fields.run.get(), check: fields.check.get() };
    await api.workspace.saveRecipe.mutate({ projectId, recipe });
    await api.projects.update.mutate({ projectId, checksTurns: checksTurns.get() });
    await props.wanted?.onSaved();
  };
  const Field = (own: {
    name: keyof typeof fields;
    label: string;
    placeholder: string;
    hint: string;
  }): JSX.Element => (
    <>
      <TextArea
        {...own}
        class="font-mono text-xs leading-5"
        spellcheck={false}
        readOnly={!saved()}
        autofocus={own.name === (props.wanted?.name ?? "setup")}
        value={fields[own.name].get()}
        onChange={fields[own.name].set}
      />
      <Show when={saved()}>
        <DraftNote label={own.label} draft={fields[own.name]} />
      </Show>
    </>
  );

  return (
    <FormDialog
      title={`Set up and run ${props.project.name}`}
      class="max-w-lg"
      submitLabel={props.wanted ? "Save and run" : "Save"}
      disabled={!saved() || (props.wanted && fields[props.wanted.name].get().trim() === "")}
      drafts={form}
      onSubmit={save}
    >
      <p class="text-muted-foreground">
        Kept in the project's {RECIPE_FILE}, which you can commit. Saving allows these commands to run.
      </p>
      <ErrorText message={problem()} />
      <Field
        name="setup"
        label="Setup command"
        placeholder="npm install"
        hint="Runs in a terminal in each new worktree."
      />
      <Field
        name="copy"
        label="Files to copy"
        placeholder=".env"
        hint="Files that git ignores, copied from your checkout. One path or pattern a line."
      />
      <Field
        name="run"
        label="Run command"
        placeholder="npm run dev -- --port $TRESTLE_PORT"
        hint="What the Run button starts. Each thread has its own TRESTLE_PORT."
      />
      <Field
        name="check"
        label="Check command"
        placeholder="npm test"
        hint="Tells whether a thread's work is good. The landing queue lands only what passes it."
      />
      <Choice
        label="Check after each turn that changes files"
        description="That runs what the agent has written, without asking you."
        checked={checksTurns.get()}
        onChange={checksTurns.set}
      />
    </FormDialog>
  );
}

import type { JSX } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { TextArea } from "../../ui/text-area.tsx";
import { TextField } from "../../ui/text-field.tsx";
import { toast } from "../../ui/toasts.tsx";

/** With a name, it edits the prompt that is saved under that. */
export default function PromptDialog(props: { name?: string; text: string }): JSX.Element {
  const { api, drafts } = useEnvironment();
  const form = drafts.about("environment", "prompts", props.name ?? `new ${props.text.slice(0, 40)}`);
  const name = form.field("name", props.name ?? "");
  const text = form.field("text", props.text);
  const save = async (): Promise<void> => {
    const chosen = name.get().trim().replace(/^\//, "").replace(/\s+/g, "-");
    await api.prompts.save.mutate({ name: chosen, text: text.get(), replaces: props.name });
    toast({ tone: "success", title: `Saved as /${chosen}` });
  };
  return (
    <FormDialog
      title="Save a prompt"
      submitLabel="Save"
      class="max-w-lg"
      disabled={!name.get().trim() || !text.get().trim()}
      drafts={form}
      onSubmit={save}
    >
      <TextField
        autofocus
        label="Name"
        placeholder="review"
        maxLength={41}
        value={name.get()}
        onChange={name.set}
      />
      <TextArea
        label="Prompt"
        placeholder="What to put in the composer"
        rows={6}
        value={text.get()}
        onChange={text.set}
      />
      <p class="text-muted-foreground text-xs">Type / at the start of a message to use it, in any project.</p>
    </FormDialog>
  );
}

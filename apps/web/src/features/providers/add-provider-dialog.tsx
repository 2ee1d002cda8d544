import { splitCommandLine } from "@trestle/protocol/command-line";
import type { CommandKind, ProviderEntry } from "@trestle/protocol/provider";
import MessageSquare from "lucide-solid/icons/message-square";
import SquareTerminal from "lucide-solid/icons/square-terminal";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { Picker, type PickerOption } from "../../ui/picker.tsx";
import { TextField } from "../../ui/text-field.tsx";

const KINDS: PickerOption<CommandKind>[] = [
  {
    id: "acp",
    label: "Chat",
    description: "It speaks the Agent Client Protocol, and shows in Trestle's timeline.",
    icon: MessageSquare,
  },
  {
    id: "terminal",
    label: "Terminal",
    description: "Any command-line program. The thread shows its terminal.",
    icon: SquareTerminal,
  },
];

export default function AddProviderDialog(): JSX.Element {
  const { api, drafts, providers } = useEnvironment();
  const form = drafts.about("provider", "new");
  const { get: label, set: setLabel } = form.field("label", "");
  const { get: kind, set: setKind } = form.field<CommandKind>("kind", "acp");
  const lines = {
    command: form.field("command", ""),
    prompt: form.field("prompt", ""),
    yolo: form.field("yolo", ""),
    resume: form.field("resume", ""),
  };

  const entry = (): ProviderEntry => {
    const [command = "", ...args] = splitCommandLine(lines.command.get());
    if (kind() === "acp") return { kind: "acp", command, args };
    if (lines.prompt.get().trim() !== "" && !lines.prompt.get().includes("{prompt}"))
      throw new Error("The prompt arguments must contain {prompt}.");
    return {
      kind: "terminal",
      command: lines.command.get(),
      prompt_command: lines.prompt.get().trim() || undefined,
      yolo_flag: lines.yolo.get().trim() || undefined,
      resume_command: lines.resume.get().trim() || undefined,
    };
  };

  const add = async (): Promise<void> => {
    const stem =
      label()
        .toLowerCase()
        .match(/[a-z0-9]+/g)
        ?.join("-") ?? "agent";
    let key = stem;
    for (let number = 2; providers()?.some((provider) => provider.key === key); number++)
      key = `${stem}-${number}`;
    await api.providers.add.mutate({ key, entry: { ...entry(), label: label() } });
  };

  const line = (name: keyof typeof lines) => ({
    class: "font-mono",
    spellcheck: false,
    value: lines[name].get(),
    onChange: lines[name].set,
  });

  return (
    <FormDialog
      title="Add an agent"
      submitLabel="Add"
      disabled={label().trim() === "" || lines.command.get().trim() === ""}
      drafts={form}
      onSubmit={add}
    >
      <TextField label="Name" autofocus maxLength={60} value={label()} onChange={setLabel} />
      <div class="flex items-center gap-2">
        <span class="font-medium">Kind</span>
        <Picker label="Kind" options={KINDS} value={kind()} onChange={setKind} />
      </div>
      <TextField
        label="Command"
        placeholder={kind() === "acp" ? "my-agent --acp" : "my-agent"}
        hint={
          kind() === "acp"
            ? "Any program that speaks the Agent Client Protocol on its standard input and output. It runs without a shell."
            : "Runs in a terminal, in the thread's folder. The rest is optional."
        }
        {...line("command")}
      />
      <Show when={kind() === "terminal"}>
        <TextField
          label="Prompt arguments"
          placeholder="--message {prompt}"
          hint="They pass the first prompt. Without them, Trestle types it."
          {...line("prompt")}
        />
        <TextField
          label="Auto-approve flag"
          placeholder="--yes"
          hint="Added under Full access."
          {...line("yolo")}
        />
        <TextField
          label="Resume command"
          placeholder="my-agent --continue"
          hint="Continues its last conversation after it has exited."
          {...line("resume")}
        />
      </Show>
    </FormDialog>
  );
}
